// Finds the best classes of logits that are enlarged bilinearly, without ever enlarging them.
#pragma once

#include "logits.hpp"

namespace cseval {

// Returns the first best class of each pixel once the logits are enlarged to `width` by `height`,
// by the rule of torch's `interpolate` in float32. At their own size it is their plain argmax.
//
// An infinite logit counts as a finite one that outweighs all others. So a corner without weight
// has no effect, and classes that are equally infinite are ranked by their finite corners.
//
// Uses up to `threads` threads, whose number changes no pixel. Throws std::invalid_argument as
// check_size and logits_to_runs do, or if the logits are larger than that size.
LabelMap upsampled_runs(const LogitsView &logits, std::size_t width, std::size_t height,
                        bool align_corners, std::size_t threads);

} // namespace cseval
