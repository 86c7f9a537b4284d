"""Linear models"""

# %% [markdown]
# A linear model says that the response is a weighted sum of the predictors, plus noise. Least
# squares chooses the weights that leave the smallest sum of squared residuals. We start with
# simulated data, where the true weights are known, and end with real data, where they are not.
#
# ## More rows, better estimates
#
# The truth is y = −3 + 2x, with noise of standard deviation 0.5. We fit it to ever larger samples.

# %%
# R: set.seed(123)
# R: simulate <- function(n) {
# R:   x <- rnorm(n)
# R:   data.frame(x = x, y = -3 + 2 * x + rnorm(n, sd = 0.5))
# R: }
# R: sizes <- c(10L, 100L, 1000L, 10000L)
# R: tables <- sapply(sizes, function(n) coef(summary(lm(y ~ x, data = simulate(n)))))
# R: print(data.frame(n = sizes, intercept = tables[1, ], slope = tables[2, ],
# R:                  slope_se = tables[4, ]), digits = 4)
import numpy as np

from rstyle import *

set_seed(123)


def simulate(n):
    x = rnorm(n)
    return data_frame(x=x, y=-3 + 2 * x + rnorm(n, sd=0.5))


sizes = [10, 100, 1000, 10000]
tables = [coef(summary(lm("y ~ x", data=simulate(n)))) for n in sizes]
rprint(
    data_frame(
        n=sizes,
        intercept=[table.loc["(Intercept)", "Estimate"] for table in tables],
        slope=[table.loc["x", "Estimate"] for table in tables],
        slope_se=[table.loc["x", "Std. Error"] for table in tables],
    ),
    digits=4,
)

# %% [markdown]
# The estimates close in on −3 and 2: the estimator is *consistent*. The standard error shrinks
# like 1/√n, so each further correct digit costs a hundred times as many rows.
#
# ## Reading a summary

# %%
# R: train <- simulate(20)
# R: fit <- lm(y ~ x, data = train)
# R: summary(fit)
train = simulate(20)
fit = lm("y ~ x", data=train)
print(summary(fit))

# %% [markdown]
# - **Residuals** are the observed less the fitted values. They should lie about evenly round zero.
# - **Std. Error** is how much an estimate would vary from one sample to the next.
# - **t value** is the estimate in units of its standard error. **Pr(>|t|)** is the chance of a t
#   value at least as far from zero, were the true coefficient zero.
# - **Residual standard error** estimates the noise, here 0.5. Its degrees of freedom are the 20
#   rows less the 2 coefficients.
# - **Multiple R-squared** is the share of the variance of y that the model reproduces.
# - **F-statistic** tests all the predictors at once. With one predictor it is the square of t.
#
# ## An irrelevant predictor
#
# We add a column of pure noise, and compare the two models.

# %%
# R: train$z <- rnorm(20)
# R: wider <- lm(y ~ x + z, data = train)
# R: coef(summary(wider))
# R: c(summary(fit)$r.squared, summary(wider)$r.squared)
# R: anova(fit, wider)
train["z"] = rnorm(20)
wider = lm("y ~ x + z", data=train)
rprint(coef(summary(wider)))
rprint([summary(fit).r_squared, summary(wider).r_squared])
print(anova(fit, wider))

# %% [markdown]
# R-squared went up, as it must: the wider model can do all that the narrower one can. The F test
# asks whether it rose by more than noise would raise it, and finds no sign of that. `step` weighs
# fit against size by AIC, and drops z.

# %%
# R: best <- step(wider)
best = step(wider)

# %% [markdown]
# ## Intervals for the coefficients
#
# A 95% confidence interval comes from a rule that covers the true value in 95% of samples. With
# simulated data we can watch the rule at work.

# %%
# R: confint(fit)
# R: limits <- replicate(400, confint(lm(y ~ x, data = simulate(20)))["x", ])
# R: mean(limits[1, ] < 2 & 2 < limits[2, ])
rprint(confint(fit))
limits = np.array([confint(lm("y ~ x", data=simulate(20))).loc["x"] for _ in range(400)])
rprint(np.mean((limits[:, 0] < 2) & (limits[:, 1] > 2)))

# %% [markdown]
# ## Prediction
#
# A *confidence* interval is for the mean of y at some x. A *prediction* interval is for one new y
# there, so it includes the noise too and stays wide however many rows we have. Both widen away
# from the centre of the data.

# %%
# R: grid <- data.frame(x = seq(-3, 3, length.out = 61))
# R: mean_band <- predict(fit, grid, interval = "confidence")
# R: new_band <- predict(fit, grid, interval = "prediction")
# R: new_band[c(1, 31, 61), ]
# R: plot(train$x, train$y, xlab = "x", ylab = "y", xlim = c(-3, 3), ylim = c(-10, 5))
# R: abline(fit)
# R: for (side in c("lwr", "upr")) {
# R:   lines(grid$x, mean_band[, side], col = 2)
# R:   lines(grid$x, new_band[, side], col = 4, lty = 2)
# R: }
grid = data_frame(x=seq(-3, 3, length_out=61))
mean_band = predict(fit, grid, interval="confidence")
new_band = predict(fit, grid, interval="prediction")
rprint(new_band.loc[[1, 31, 61]])
plot(train["x"], train["y"], xlab="x", ylab="y", xlim=(-3, 3), ylim=(-10, 5))
abline(fit)
for side in ("lwr", "upr"):
    lines(grid["x"], mean_band[side], col=2)
    lines(grid["x"], new_band[side], col=4, lty=2)

# %% [markdown]
# ## Collinearity
#
# In the Credit data, a customer's credit limit and credit rating say almost the same thing. Beside
# age alone, the limit predicts the card balance beyond doubt. Add the rating, and the limit seems
# to be of no use.

# %%
# R: Credit <- ISLR::Credit
# R: coef(summary(lm(Balance ~ Age + Limit, data = Credit)))
# R: both <- lm(Balance ~ Age + Limit + Rating, data = Credit)
# R: coef(summary(both))
# R: car::vif(both)
Credit = data("Credit")
rprint(coef(summary(lm("Balance ~ Age + Limit", data=Credit))))
both = lm("Balance ~ Age + Limit + Rating", data=Credit)
rprint(coef(summary(both)))
rprint(vif(both))

# %% [markdown]
# The data cannot tell which of the two deserves the credit. The variance inflation factor measures
# this: the variance of each of their coefficients is 160 times what it would be with uncorrelated
# predictors, so its standard error is over 12 times as large. Predictions hardly suffer, but the
# separate coefficients mean little. Drop one of the pair, or shrink both, as ridge regression does.
#
# ## Checking the assumptions
#
# The tests and intervals above assume a straight-line mean, and normal noise of constant variance.
# Plots of the residuals show where that fails.

# %%
# R: par(mfrow = c(2, 2))
# R: plot(lm(mpg ~ wt + hp, data = mtcars))
mtcars = data("mtcars")
plot(lm("mpg ~ wt + hp", data=mtcars))

# %% [markdown]
# The first panel bends: the model predicts too little for the thirstiest and for the thriftiest
# cars, so the mean is not linear in these predictors. In the last, the Chrysler Imperial has both
# a large residual and unusual predictors, and so moves the fit most. A product term removes the
# bend, and the F test agrees that it is needed.

# %%
# R: anova(lm(mpg ~ wt * hp, data = mtcars))
# R: plot(lm(mpg ~ wt * hp, data = mtcars), which = 1)
product = lm("mpg ~ wt * hp", data=mtcars)
print(anova(product))
plot(product, which=1)
