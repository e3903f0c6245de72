"""kerf.check on JAX."""

import functools

import kerf
import pytest

jax = pytest.importorskip("jax")
jnp = jax.numpy
check = functools.partial(kerf.check, seed=1, dims={"B": [1, 3], "N": [2, 5, 40]}, backward=True)
pytestmark = [pytest.mark.full, pytest.mark.usefixtures("in_scratch_folder")]


def softmax_with(slope):
    @jax.custom_vjp
    def softmax(x):
        wide = x.astype("float32")
        return jnp.exp(wide - jax.nn.logsumexp(wide, -1, keepdims=True)).astype(x.dtype)

    def backward(y, incoming):
        return (y * (incoming - slope * (y * incoming).sum(-1, keepdims=True)),)

    softmax.defvjp(lambda x: (softmax(x), softmax(x)), backward)
    return softmax


def test_right_gradient_passes_after_this_process_has_used_jax():
    assert jnp.ones(3).sum() == 3
    passed = check(softmax_with(1), jax.nn.softmax, {"x": "B N"}, dtypes="f32 bf16", cases=100)
    assert passed.cases > 30


def test_wrong_gradient_is_found():
    with pytest.raises(kerf.Failure, match=r"x\.grad"):
        check(softmax_with(0.99), jax.nn.softmax, {"x": "B N"}, cases=100)
