# The parameters that Wischnewski et al. (2010) publish, as far as they publish them.
# The symmetric window answers 14 frames late: use it for recordings, not for a head.
retina:
  layer: 5
  k: 0.4
  orientation_layers: [1, 2, 3, 4, 5, 6, 7, 8]
static:
  d_max: 0.2
  chroma_gain: 1
  c_min: 0.5
  m_thr: 0.5
  m_iter: 5
motion:
  px_per_deg: 5.33  # the papers filter their clips as they are, about 320 pixels wide
  frequency: 0.375
  bandwidth_octaves: 1.0
  zero_mean: false
  temporal_scales: [1, 2, 4]
  slow_stretch: 1
  band_weights: [1, 1, 1]
  history_frames: 14
  look_ahead_frames: 14
  stabilise: false
  colour: false
  noise_grey: 0.001
  normalisation: iterated
  contour_share: 0
  segmentation: mean_shift
  threshold: 0.2
  min_energy: 0
fusion:
  th_1: 0.1
  th_2: 0.1
  max_growth: 1000000
  part_contrast: 3
  bodies: false
tva:
  size_exponent: 0.2
gaze:
  behaviour: paper
