"""Kernels"""

# %% [markdown]
# A kernel K(u, v) says how alike two rows are. A kernel machine predicts with a weighted sum of
# likenesses to the training rows, f(u) = Σ cᵢ K(u, xᵢ), so a linear method can follow a curve.
# We meet two ways to choose the weights: kernel ridge and support vector regression.
#
# ## A noisy sine

# %%
# R: set.seed(1)
# R: x <- runif(100, 0, 4 * pi)
# R: wave <- data.frame(x = x, y = sin(x) + rnorm(100, sd = 0.3))
# R: grid <- seq(0, 4 * pi, length.out = 200)
# R: plot(wave); lines(grid, sin(grid), lty = 2)
import matplotlib.pyplot as plt
import numpy as np

from rstyle import *

set_seed(1)
x = runif(100, 0, 4 * np.pi)
wave = data_frame(x=x, y=np.sin(x) + rnorm(100, sd=0.3))
grid = seq(0, 4 * np.pi, length_out=200)
plot(wave)
lines(grid, np.sin(grid), lty=2)

# %% [markdown]
# The radial kernel is exp(−γ‖u − v‖²): 1 for equal rows, and nearly 0 for rows much further apart
# than 1/√γ.

# %%
# R: exp(-0.5 * as.matrix(dist(c(0, 0.5, 1, 4)))^2)
rprint(kernel_matrix([0, 0.5, 1, 4], kernel="radial", gamma=0.5).round(4))

# %% [markdown]
# ## Kernel ridge
#
# Over m rows with kernel matrix K, `krr` minimises RSS/m + λ·c′Kc. The second term measures how
# rough f is. The solution is c = (K + mλI)⁻¹y, which is all that the R code below computes.

# %%
# R: K <- exp(-0.5 * as.matrix(dist(x))^2)
# R: weights <- solve(K + 100 * 1e-3 * diag(100), wave$y)
_, axes = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
for ax, penalty in zip(axes, [1e-10, 1e-3, 0.5], strict=True):
    fit = krr("y ~ x", data=wave, gamma=0.5, lambda_=penalty)
    plot(fit, main=f"λ = {penalty:g}, df = {fit.df:.0f}", ax=ax)

# %% [markdown]
# The effective degrees of freedom, df, say how many parameters a fit is worth.
# Too small a λ follows the noise; too large a one flattens the curve towards zero. Leave λ out, and
# `krr` takes the one that best predicts each row from all the others. That needs no refitting: one
# decomposition of K gives every left-out error at every λ.

# %%
ridge_fit = krr("y ~ x", data=wave, gamma=0.5)
print(summary(ridge_fit))
plot(ridge_fit, "cv")

# %% [markdown]
# The noise has variance 0.09, which no fit can beat on new rows, and the leave-one-out error is
# near it. The same error can choose the kernel's width.

# %%
widths = [0.01, 0.1, 1, 10, 100]
fits = [krr("y ~ x", data=wave, gamma=gamma) for gamma in widths]
rprint(
    data_frame(gamma=widths, df=[f.df for f in fits], loo_mse=[f.loo_mse for f in fits]), digits=3
)

# %% [markdown]
# ## Support vector regression
#
# `svm` replaces the squared error with one that ignores errors smaller than ε and grows only
# linearly after that. Rows inside the ε-tube get the weight 0. The others are the *support
# vectors*, and `cost` bounds their weights, so a large cost acts like a small λ. Unlike `krr`,
# `svm` scales x and y first: its γ and ε are in standard deviations.

# %%
# R: machine <- svm(y ~ x, data = wave, gamma = 5, epsilon = 0.5)
# R: machine
machine = svm("y ~ x", data=wave, gamma=5, epsilon=0.5)
print(machine)

_, axes = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
for ax, epsilon in zip(axes, [0.1, 0.5, 1], strict=True):
    fit = svm("y ~ x", data=wave, gamma=5, epsilon=epsilon)
    plot(fit, main=f"ε = {epsilon}, {fit.tot_nSV} support vectors", ax=ax)

# %% [markdown]
# A wider tube leaves fewer support vectors, and in the end a flatter curve. As we know the truth,
# we can measure each fit's distance from it, before and after spoiling three rows.

# %%
# R: spoilt <- wave; spoilt$y[1:3] <- 8
# R: mean((predict(svm(y ~ x, data = spoilt, gamma = 5), data.frame(x = grid)) - sin(grid))^2)
spoilt = wave.copy()
spoilt.loc[1:3, "y"] = 8


def distance_from_truth(fit):
    return np.mean((predict(fit, data_frame(x=grid)) - np.sin(grid)) ** 2)


rprint(
    data_frame(
        rows=["clean", "spoilt"],
        krr=[distance_from_truth(krr("y ~ x", data=d, gamma=0.5)) for d in (wave, spoilt)],
        svm=[distance_from_truth(svm("y ~ x", data=d, gamma=5)) for d in (wave, spoilt)],
    ),
    digits=2,
)

# %% [markdown]
# On clean rows the two are close. The outliers drag kernel ridge far off, since it squares their
# errors, while the machine gives each at most the weight `cost`.
#
# ## Fuel consumption
#
# Real predictors have different units, and a kernel adds up their squared differences. For `krr` we
# scale them in the formula; `predict` then reuses the training rows' means and deviations.

# %%
# R: machine <- svm(mpg ~ wt + hp, data = mtcars)
# R: predict(machine, data.frame(wt = c(2.5, 3.5, 12), hp = c(100, 180, 180)))
mtcars = data("mtcars")
new = data_frame(wt=[2.5, 3.5, 12], hp=[100, 180, 180])
models = {
    "lm": lm("mpg ~ wt + hp", data=mtcars),
    "krr": krr("mpg ~ scale(wt) + scale(hp)", data=mtcars, gamma=0.1),
    "svm": svm("mpg ~ wt + hp", data=mtcars),
}
rprint(new.assign(**{name: predict(model, new) for name, model in models.items()}), digits=3)

# %% [markdown]
# The models agree on the two ordinary cars. The third weighs twice as much as any in the data, and
# each model shows its habit: the plane goes on falling, kernel ridge returns to zero, as it has no
# intercept, and the machine returns to its own. None of the three is to be believed.
#
# `tune` gives the leave-one-out error of any model, and searches a grid where it is given one.

# %%
# R: each_row <- tune.control(cross = 32)
# R: tune(lm, mpg ~ wt + hp, data = mtcars, tunecontrol = each_row)$best.performance
# R: tuned <- tune.svm(mpg ~ wt + hp, data = mtcars, gamma = c(0.03, 0.1, 0.3, 1),
# R:                   cost = c(1, 4, 16, 64), tunecontrol = each_row)
each_row = tune_control(cross=32)
plane = tune(lm, "mpg ~ wt + hp", data=mtcars, tunecontrol=each_row)
tuned = tune_svm(
    "mpg ~ wt + hp",
    data=mtcars,
    gamma=[0.03, 0.1, 0.3, 1],
    cost=[1, 4, 16, 64],
    tunecontrol=each_row,
)
print(tuned)
errors = [plane.best_performance, models["krr"].loo_mse, tuned.best_performance]
rprint(data_frame(model=list(models), loo_mse=errors), digits=3)

# %% [markdown]
# Consumption falls less steeply among heavy, powerful cars, and both kernel machines find that bend
# without being told of it. Their errors are a little flattering, though: the same 32 rows chose
# their parameters.
