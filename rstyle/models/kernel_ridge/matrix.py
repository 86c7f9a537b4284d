"""`kernel_matrix`."""

from typing import Any

from ...core.errors import InputError
from ...core.kernels import make_kernel
from ...core.memory import check_memory
from ...core.public import public
from ...frames.labels import labelled_matrix
from ...frames.matrices import check_cells, read_matrix


@public
def kernel_matrix(
    x: Any,
    y: Any = None,
    *,
    kernel: Any = "radial",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float | None = None,
    alpha: float = 0.5,
) -> Any:
    """The kernel between each row of `x` and each row of `y`, which by default is `x`.

    The kernels and their parameters are those of `krr` and `svm`. Nothing is scaled. A pandas
    input labels its side of the result; arrays give an array.

    >>> rprint(kernel_matrix([[0, 1], [1, 2]], kernel="polynomial", degree=2, gamma=1, coef0=1))
         [,1] [,2]
    [1,]    4    9
    [2,]    9   36
    """
    left = right = check_cells(read_matrix(x, "x"), "x")
    width = left.values.shape[1]
    if y is not None:
        right = check_cells(read_matrix(y, "y", left.columns), "y")
        if right.values.shape[1] != width:
            raise InputError(f"`y` has {right.values.shape[1]} columns, but `x` has {width}.")
    chosen = make_kernel(kernel, width, gamma=gamma, degree=degree, coef0=coef0, alpha=alpha)
    check_memory(8.0 * len(left) * len(right), f"A {len(left):,} by {len(right):,} kernel matrix")
    values = chosen.matrix(left.values, None if y is None else right.values)
    if left.index is None and right.index is None:
        return values
    return labelled_matrix(values, left.index, right.index)
