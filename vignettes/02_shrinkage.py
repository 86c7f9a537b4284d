"""Shrinkage: ridge, the lasso and the elastic net

Least squares is unbiased, but with many or correlated predictors it varies a great deal from one
sample to the next. A penalty on the coefficients accepts some bias to lose much of that variance.
"""

# %%
# R: library(glmnet)
# R: Credit <- ISLR::Credit[, -1]
import matplotlib.pyplot as plt
import numpy as np

from rstyle import *

Credit = data("Credit").drop(columns="ID")
rprint(head(Credit, 3))

# %% [markdown]
# ## Three penalties
#
# Ridge minimises RSS + λ‖β‖², and the lasso RSS + λ‖β‖₁. A vector of penalties gives a path. Ridge
# shrinks every coefficient smoothly. The lasso sets them to exactly zero, one after another: the
# top axis counts those that are left.

# %%
# R: x <- model.matrix(Balance ~ ., Credit)[, -1]
# R: plot(glmnet(x, Credit$Balance, alpha = 0))  # glmnet's lambda is on another scale.
# R: plot(glmnet(x, Credit$Balance, alpha = 1))
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
ridge_path = ridge("Balance ~ .", Credit, np.geomspace(0.1, 1e5, 80), standardize=True)
lasso_path = lasso("Balance ~ .", Credit, np.geomspace(100, 5e5, 80), standardize=True)
plot(ridge_path, ax=left, main="Ridge")
plot(lasso_path, ax=right, main="Lasso")

# %% [markdown]
# `Limit` and `Rating` are almost the same variable. The lasso divides their effect unevenly, and
# ridge evenly. The elastic net has both penalties: it shares as ridge does, and still selects.

# %%
# R: plot(glmnet(x, Credit$Balance, alpha = 0.5))
net_path = elastic_net("Balance ~ .", Credit, lasso_path.lambda_, lambda2=20, standardize=True)
plot(net_path, main="Elastic net")
print(summary(elastic_net("Balance ~ .", Credit, lambda1=10000, lambda2=20, standardize=True)))

# %% [markdown]
# ## Why standardise
#
# The penalty sees only the size of a coefficient, and that size depends on the column's units. Give
# `Income` in millions rather than thousands, and its coefficient must be a thousand times as large,
# so ridge all but removes it. On standardised columns the units make no difference.

# %%
# R: glmnet(x, Credit$Balance, alpha = 0, standardize = FALSE)
millions = Credit.assign(Income=Credit["Income"] / 1000)
for standardize in (False, True):
    one, other = (ridge("Balance ~ .", d, 10, standardize=standardize) for d in (Credit, millions))
    change = abs(fitted(one) - fitted(other)).max()
    print(f"standardize={standardize}: a fitted balance changes by up to {change:.2f}")

# %% [markdown]
# ## Choosing λ
#
# Cross-validation fits the path ten times, each time without a tenth of the rows, and scores it on
# those rows. `lambda_min` has the least error. `lambda_1se` is the strongest penalty whose error is
# within one standard error of that, and gives a smaller model.

# %%
# R: set.seed(1)
# R: cv <- cv.glmnet(x, Credit$Balance)
# R: cv; coef(cv); plot(cv)
set_seed(1)
cv = cv_glmnet("Balance ~ .", data=Credit)
print(cv)
rprint(coef(cv), digits=4)
plot(cv)

# %% [markdown]
# The textbook functions do the same when their penalty is left out.

# %%
# R: coef(cv.glmnet(x, Credit$Balance, alpha = 0), s = "lambda.min")
print(ridge("Balance ~ .", Credit, standardize=True))

# %% [markdown]
# ## The exact error of ridge
#
# Ridge is linear in y, so its bias and variance need no simulation. With 45 predictors and 50 rows,
# least squares (λ = 0) is very unstable. A small penalty removes variance far faster than it adds
# bias, and some positive λ always beats least squares.

# %%
# R: set.seed(2); x <- matrix(rnorm(50 * 45), 50); dense <- rnorm(45, sd = 0.5)
# R: A <- solve(crossprod(x) + diag(l, 45), t(x))  # For each penalty l.
# R: c(bias2 = sum((A %*% x %*% dense - dense)^2), variance = 2^2 * sum(A^2))
n, p, noise = 50, 45, 2
set_seed(2)
x = rnorm(n * p).reshape(p, n).T
dense = rnorm(p, sd=0.5)
print(bias_variance(x, dense, noise, [0, 1, 10, 100, 1000]))
plot(bias_variance(x, dense, noise, [0, *np.geomspace(0.01, 1e4, 100)]))

# %% [markdown]
# ## Ridge against the lasso
#
# The lasso has no such formula, so simulate: draw new noise 100 times, fit both paths, and predict
# at new points. Test MSE is squared bias plus variance plus the noise's own variance. In one truth
# all 45 predictors matter a little. In the other only two matter.

# %%
# R: fit <- glmnet(x, x %*% beta + rnorm(50, sd = 2), alpha = 1, lambda = grid)  # 100 times.
# R: predict(fit, test_x)
sparse = np.r_[2.5, -2.5, np.zeros(p - 2)]
test_x = rnorm(500 * p).reshape(p, 500).T
grids = {"ridge": np.geomspace(300, 0.01, 40), "lasso": np.geomspace(4, 0.003, 40)}


def simulate(beta, method):
    """The squared bias and the variance of the predictions, at each λ."""
    options = {"alpha": int(method == "lasso"), "lambda_": grids[method]}
    fits = (glmnet(x, x @ beta + rnorm(n, sd=noise), **options) for _ in range(100))
    predictions = np.array([predict(fit, test_x) for fit in fits])
    bias = predictions.mean(axis=0) - (test_x @ beta)[:, None]
    return (bias**2).mean(axis=0), predictions.var(axis=0).mean(axis=0)


_, axes = plt.subplots(2, 2, figsize=(9, 6.5), sharey=True, layout="constrained")
for row, (truth, beta) in zip(axes, {"dense": dense, "sparse": sparse}.items(), strict=True):
    for ax, (method, grid) in zip(row, grids.items(), strict=True):
        bias2, variance = simulate(beta, method)
        test_mse = bias2 + variance + noise**2
        print(f"{truth} truth, {method}: least test MSE {test_mse.min():.2f}")
        ax.semilogx(grid, bias2, color="black", label="Squared bias")
        ax.semilogx(grid, variance, color="#2297E6", label="Variance")
        ax.semilogx(grid, test_mse, color="#DF536B", label="Test MSE")
        ax.set(title=f"{method.capitalize()}, {truth} truth", xlabel="glmnet's λ", ylim=(0, 30))
        ax.spines[["top", "right"]].set_visible(False)
axes[0, 0].legend()

# %% [markdown]
# Neither method is better in general. Ridge wins when the signal is spread over many predictors,
# and the lasso when it lies in a few. On real data, cross-validation says which case is at hand.
