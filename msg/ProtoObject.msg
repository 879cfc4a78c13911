# An ellipse in the image, with the nine features of the Theory of Visual Attention.

uint32 id                 # identity over time, from priority_map on; otherwise 0
float32 x                 # centre of gravity, pixels
float32 y
float32 major             # semi-axes, pixels; the major one lies along `axis`
float32 minor
float32 weight            # attentional weight, from priority_map on
float32 match             # 0..1, from priority_map on; below the task's min_match it cannot win

float32[2] color          # RG and BY, each -1..1
float32 intensity         # 0..1
float32 orientation       # of the texture, degrees 0..180, counter-clockwise from horizontal
float32 energy            # 0..1; 0 unless dynamic
float32 direction         # degrees, 0 rightward, 90 upward; meaningful only if dynamic
float32[2] location       # degrees right of and above the optical axis
float32 size              # square degrees
float32 shape             # minor / major
float32 axis              # degrees 0..180, counter-clockwise from horizontal

float32 coherence         # 0..1: how clearly the texture has an orientation
uint32 cells              # retinal cells covered
float32[9] contributions  # each feature's part of the weight, in the order above
bool dynamic
