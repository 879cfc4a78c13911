"""Videos, bags, image encodings, calibrations and overlays. Imports no rclpy."""
