"""What every package needs: errors, parameters, YAML, compilation."""
