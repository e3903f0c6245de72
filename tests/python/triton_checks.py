"""The arguments with which kerf.check tests each kernel of triton_kernels.py."""

ARGUMENTS = {
    "softmax": {"shapes": {"x": "B N"}},
    "layer_norm": {"shapes": {"x": "B N", "w": "N", "b": "N"}},
    "matmul": {"shapes": {"a": "M K", "b": "K N"}},
    "rope": {"shapes": {"x": "B T 2*D", "cos": "T D", "sin": "T D"}},
    "attention": {
        "shapes": {"q": "B T D", "k": "B S D", "v": "B S D"},
        "dims": {"D": range(1, 129)},
    },
    "swiglu": {"shapes": {"a": "B H", "g": "B H"}, "backward": True},
}
