"""Classification"""

# %% [markdown]
# A classifier gives each row a score, and a threshold turns the score into a class. We build scores
# with support vector machines and with logistic regression, and then ask how good they are.
#
# ## Hard and soft margins
#
# Where a line can separate two classes, the *hard margin* takes the one furthest from both. It
# rests only on the nearest rows, the support vectors, which the plots mark with crosses. A *soft*
# margin lets rows stray inside it, at a price of `cost` for each unit of trespass.

# %%
# R: set.seed(4)
# R: side <- rep(c(-1, 1), each = 20)
# R: clouds <- data.frame(u = rnorm(40) + 1.6 * side, v = rnorm(40) + 1.6 * side,
# R:                      group = factor(side))
# R: fit <- svm(group ~ ., data = clouds, kernel = "linear", cost = 1e10)  # e1071 has no Inf
# R: plot(fit, clouds)
import math

import matplotlib.pyplot as plt
import numpy as np

from rstyle import *

set_seed(4)
side = np.repeat([-1, 1], 20)
clouds = data_frame(u=rnorm(40) + 1.6 * side, v=rnorm(40) + 1.6 * side, group=factor(side))

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, cost in zip(axes, [math.inf, 0.1], strict=True):
    fit = svm("group ~ .", data=clouds, kernel="linear", cost=cost)
    plot(fit, main=f"cost = {cost}, {fit.tot_nSV} support vectors", ax=ax)

# %% [markdown]
# The cheaper the trespass, the wider the margin and the more rows share in placing it, so the less
# any one of them matters.
#
# ## More features, or a kernel
#
# No line separates a disc from the ring round it. A line in the features u², √2·uv and v² does.
# The machine needs only inner products of rows, and the inner product of those features is
# (u·u′ + v·v′)²: the polynomial kernel of degree 2. So these two fits are the same machine.

# %%
# R: disc <- data.frame(u = rnorm(150), v = rnorm(150))
# R: disc$ring <- factor(disc$u^2 + disc$v^2 + rnorm(150, sd = 0.3) > 1.4)
# R: expanded <- svm(ring ~ I(u^2) + I(sqrt(2) * u * v) + I(v^2), data = disc,
# R:                 kernel = "linear", scale = FALSE)
# R: implicit <- svm(ring ~ u + v, data = disc, kernel = "polynomial", degree = 2,
# R:                 gamma = 1, scale = FALSE)
# R: table(expanded = fitted(expanded), implicit = fitted(implicit))
disc = data_frame(u=rnorm(150), v=rnorm(150))
disc["ring"] = factor(disc["u"] ** 2 + disc["v"] ** 2 + rnorm(150, sd=0.3) > 1.4)
features = "ring ~ I(u^2) + I(sqrt(2) * u * v) + I(v^2)"
expanded = svm(features, data=disc, kernel="linear", scale=False)
implicit = svm("ring ~ u + v", data=disc, kernel="polynomial", degree=2, gamma=1, scale=False)
print(table(expanded=fitted(expanded), implicit=fitted(implicit)))

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
plot(implicit, main="Polynomial kernel", ax=axes[0])
plot(svm("ring ~ u + v", data=disc), main="Radial kernel", ax=axes[1])

# %% [markdown]
# The kernel never builds the features. That matters as they multiply: the radial kernel stands for
# infinitely many.
#
# ## Tuning on iris
#
# `tune_svm` cross-validates every pair of γ and cost, and refits the best one on all the rows.

# %%
# R: set.seed(1)
# R: tuned <- tune.svm(Species ~ ., data = iris, gamma = 2^(-6:2), cost = 2^(-2:6))
# R: tuned
# R: plot(tuned, transform.x = log2, transform.y = log2)
iris = data("iris")
set_seed(1)
tuned = tune_svm("Species ~ .", data=iris, gamma=2.0 ** seq(-6, 2), cost=2.0 ** seq(-2, 6))
print(tuned)
plot(tuned, transform_x=np.log2, transform_y=np.log2, xlab="log2(gamma)", ylab="log2(cost)")

# %% [markdown]
# The good pairs lie along a valley: a smoother kernel needs a higher cost to fit as closely.
#
# ## More than two classes
#
# A machine separates two classes. *One-versus-one*, the default, fits one for each pair of classes
# and lets them vote. *One-versus-all* fits one for each class against the rest and takes the
# largest score; e1071 does not have it.

# %%
# R: fit <- svm(Species ~ ., data = iris, kernel = "linear")
# R: table(predicted = fitted(fit), truth = iris$Species)
for scheme in ["ovo", "ova"]:
    fit = svm("Species ~ .", data=iris, kernel="linear", multiclass=scheme)
    print(scheme, table(predicted=fitted(fit), truth=iris["Species"]), sep="\n")

# %% [markdown]
# Versicolor lies between the other two species, so no plane cuts it off from both. That costs
# one-versus-all a few more errors with a linear kernel, while each pair on its own is easy.
#
# ## Logistic regression
#
# These data record whether Pima women in Arizona had diabetes, with seven measurements.
# There are 200 rows to train on and 332 to test on. Logistic regression makes the log odds of
# diabetes linear in the measurements.

# %%
# R: train <- MASS::Pima.tr; test <- MASS::Pima.te
# R: plain <- glm(type ~ ., family = binomial, data = train)
# R: summary(plain)
train, test = data("Pima.tr"), data("Pima.te")
plain = glm("type ~ .", family=binomial, data=train)
print(summary(plain))

# %% [markdown]
# Each further unit of glucose multiplies the odds by exp(0.032), about 3%. `logistic` adds the
# penalty γ‖β‖² to the mean loss, and chooses γ by cross-validation. The penalty pulls the large
# coefficients in, and spreads weight over predictors that go together, such as `skin` and `bmi`.

# %%
# R: x <- model.matrix(type ~ ., train)[, -1]
# R: coef(glmnet(x, train$type, family = "binomial", alpha = 0, lambda = 2 * 0.0181))  # 2γ
set_seed(1)
penalised = logistic("type ~ .", data=train, standardize=True)
rprint(penalised.gamma, digits=3)
rprint(data_frame(plain=coef(plain), penalised=coef(penalised)).round(4))

# %% [markdown]
# ## Thresholds
#
# Calling a woman diabetic when her probability passes ½ aims at the fewest errors in all. It also
# misses many cases. A screening test would lower the threshold, and pay with false alarms.

# %%
# R: risk <- predict(plain, test, type = "response")
# R: table(predicted = ifelse(risk > 0.5, "Yes", "No"), truth = test$type)
risk = predict(plain, test, type="response")
for threshold in [0.5, 0.2]:
    guess = np.where(risk > threshold, "Yes", "No")
    print(f"Threshold {threshold}", confusion_matrix(guess, test["type"]), "", sep="\n")

# %% [markdown]
# The ROC curve shows every threshold at once: the share of cases found (sensitivity) against the
# share of healthy women cleared (specificity). The area under it is the chance that a random case
# scores above a random control, so guessing earns ½.

# %%
# R: curve <- roc(test$type, risk, ci = TRUE)
# R: coords(curve, "best")
# R: plot(curve, print.auc = TRUE, print.thres = c(0.2, 0.5))
truth = test["type"]
curve = roc(truth, risk, ci=True)
print(curve)
rprint(coords(curve, "best"))
plot(curve, print_auc=True, print_auc_x=0.6, print_auc_y=0.2, print_thres=[0.2, 0.5])

# %% [markdown]
# ## Linear against radial machines
#
# A machine's score is its decision value. That is positive for the class that comes first in the
# training rows, here "No", so we say that controls score *above* cases. Left to itself, `roc` picks
# the direction that suits the data, which flatters a poor score.

# %%
# R: curve_of <- function(machine, rows) {
# R:   score <- attr(predict(machine, rows, decision.values = TRUE), "decision.values")
# R:   roc(rows$type, c(score), direction = ">", quiet = TRUE)
# R: }
# R: linear <- curve_of(svm(type ~ ., data = train, kernel = "linear"), test)
# R: narrow <- curve_of(svm(type ~ ., data = train, gamma = 1, cost = 10), test)
# R: plot(linear); plot(narrow, add = TRUE, col = 3)
machines = {
    "linear": svm("type ~ .", data=train, kernel="linear"),
    "radial, γ = 1/7": svm("type ~ .", data=train, kernel="radial"),
    "radial, γ = 1": svm("type ~ .", data=train, kernel="radial", gamma=1, cost=10),
}


def curve_of(machine, rows):
    score = predict(machine, rows, decision_values=True).decision_values.iloc[:, 0]
    return roc(rows["type"], score, direction=">", quiet=True)


_, axes = plt.subplots(1, 2, figsize=(10, 4.8), layout="constrained")
for ax, rows, title in zip(axes, [train, test], ["Training rows", "Test rows"], strict=True):
    for number, (name, machine) in enumerate(machines.items(), 1):
        curve = curve_of(machine, rows)
        label = f"{name}: AUC {curve.auc:.3f}"
        plot(curve, add=number > 1, col=number, label=label, main=title, ax=ax)

# %% [markdown]
# On the training rows, the more flexible the machine the better it looks, and the narrow kernel is
# perfect. On the test rows the order is reversed. DeLong's test says whether a gap between two
# curves on the same women is more than chance.

# %%
# R: roc.test(linear, narrow)
linear, narrow = (curve_of(machines[name], test) for name in ["linear", "radial, γ = 1"])
print(roc_test(linear, narrow))

# %% [markdown]
# With 200 noisy rows, the straight boundary wins, and it does about as well as logistic regression.
# Judge a classifier only on rows that it has not seen.
