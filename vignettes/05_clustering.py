"""Clustering: k-means and trees.

Clustering looks for groups in data that have no labels. K-means does it with centres, and
hierarchical clustering by merging the nearest groups. Both always return an answer, so this page
also shows how each goes wrong.
"""

import matplotlib.pyplot as plt
import numpy as np

from rstyle import *

# %% [markdown]
# ## K-means on Old Faithful
#
# `faithful` has the length of 272 eruptions of a geyser and the wait between eruptions, both in
# minutes. K-means chooses k centres to make the sum of squared distances from each row to its
# centre small. It starts from random rows, and under `set_seed` those are the rows that R draws.

# %%
# R: set.seed(123)
# R: km <- kmeans(faithful, centers = 2)
# R: km$centers
# R: km$size
faithful = data("faithful")
set_seed(123)
km = kmeans(faithful, centers=2)
rprint(km.centers)
rprint(km.size)

# %% [markdown]
# `print(km)` gives R's printout, with every label. `summary` and `predict` are rstyle's own.

# %%
print(summary(km))
rprint(predict(km, data_frame(eruptions=[1.8, 4.5], waiting=[50, 85])))

# %% [markdown]
# ## Units decide the answer
#
# The waits' standard deviation is twelve times the eruptions', so they make up nearly all of each
# distance, and the left panel splits on the wait alone. After `scale`, both columns count.

# %%
# R: z <- scale(faithful)
# R: scaled <- kmeans(z, 2)
# R: table(raw = km$cluster, scaled = scaled$cluster)
# R: plot(z, col = scaled$cluster); points(scaled$centers, pch = 8)
z = scale(faithful)
scaled = kmeans(z, 2)
print(table(raw=km.cluster, scaled=scaled.cluster))

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
plot(km, main="In minutes", ax=left)
plot(scaled, main="Scaled", ax=right)

# %% [markdown]
# ## How many clusters?
#
# The best sum of squares always falls as k grows, so look for the k after which it falls slowly.
# The silhouette width compares each row's mean distance to its own cluster with that to the next,
# and its average peaks where the clusters are best separated. Both choose two.

# %%
# R: fits <- lapply(2:7, function(k) kmeans(z, k, nstart = 10))
# R: within <- sapply(fits, function(fit) fit$tot.withinss)
# R: library(cluster)
# R: width <- sapply(fits, function(fit) summary(silhouette(fit$cluster, dist(z)))$avg.width)
fits = [kmeans(z, k, nstart=10) for k in range(2, 8)]
within = [fit.tot_withinss for fit in fits]
width = [summary(silhouette(fit.cluster, dist(z))).avg_width for fit in fits]

_, (left, right) = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
plot(seq(1, 7), [scaled.totss, *within], type="b", xlab="k", ylab="Within sum of squares", ax=left)
plot(seq(2, 7), width, type="b", xlab="k", ylab="Average silhouette width", ax=right)

# %% [markdown]
# ## Where k-means fails
#
# **It stops at a local optimum.** Ten single starts with five centres end in several different
# places. `nstart` keeps the best of many, and is the cure for this failure alone.

# %%
# R: set.seed(1)
# R: replicate(10, kmeans(z, 5)$tot.withinss)
# R: kmeans(z, 5, nstart = 50)$tot.withinss
set_seed(1)
rprint(np.array([kmeans(z, 5).tot_withinss for _ in range(10)]), digits=4)
rprint(kmeans(z, 5, nstart=50).tot_withinss, digits=4)

# %% [markdown]
# **It wants round clusters of like spread.** The boundary between two centres is a straight line
# halfway between them. So k-means cuts a ring in two, cuts across long thin groups, and gives part
# of a wide group to a tight one. More starts don't help: the sum of squares prefers these answers.

# %%
# R: set.seed(2)
# R: group <- rep(0:1, each = 150)
# R: angle <- runif(300, 0, 2 * pi)
# R: radius <- 1 + 3 * group + rnorm(300, sd = 0.2)
# R: rings <- data.frame(x = radius * cos(angle), y = radius * sin(angle))
# R: bands <- data.frame(x = rnorm(300, sd = 4), y = 3 * group + rnorm(300, sd = 0.3))
# R: spread <- 0.3 + 1.7 * group
# R: uneven <- data.frame(x = 4 * group + spread * rnorm(300), y = spread * rnorm(300))
# R: for (d in list(rings, bands, uneven)) plot(d, col = kmeans(d, 2, nstart = 20)$cluster)
set_seed(2)
group = np.repeat([0, 1], 150)
angle = runif(300, 0, 2 * np.pi)
radius = 1 + 3 * group + rnorm(300, sd=0.2)
rings = data_frame(x=radius * np.cos(angle), y=radius * np.sin(angle))
bands = data_frame(x=rnorm(300, sd=4), y=3 * group + rnorm(300, sd=0.3))
spread = 0.3 + 1.7 * group
uneven = data_frame(x=4 * group + spread * rnorm(300), y=spread * rnorm(300))

_, axes = plt.subplots(1, 3, figsize=(11, 3.7), layout="constrained")
shapes = {"Rings": rings, "Long bands": bands, "Unequal spread": uneven}
for ax, (title, d) in zip(axes, shapes.items(), strict=True):
    plot(kmeans(d, 2, nstart=20), main=title, ax=ax)

# %% [markdown]
# ## Trees on iris
#
# `hclust` starts with each flower alone and merges the two nearest groups until one is left. The
# dendrogram draws each merge at the distance at which it happened, and `cutree` undoes the last
# merges. The species play no part in the clustering, so they can check it.

# %%
# R: d <- dist(iris[, 1:4])
# R: tree <- hclust(d)
# R: tree
# R: table(cluster = cutree(tree, k = 3), species = iris$Species)
# R: plot(tree, labels = FALSE, hang = -1); rect.hclust(tree, k = 3, border = 2:4)
iris = data("iris")
d = dist(iris.iloc[:, :4])
tree = hclust(d)
print(tree)
print(table(cluster=cutree(tree, k=3), species=iris["Species"]))
plot(tree, labels=False, hang=-1)
rect_hclust(tree, k=3, border=[2, 3, 4])

# %% [markdown]
# ## The linkage matters
#
# The linkage says how far apart two groups are: by their nearest pair (single), their farthest pair
# (complete), the mean over all pairs (average), or the rise in the sum of squares if they merged
# (Ward). All four find setosa. Single linkage then chains the other two species together and splits
# off two flowers, while average and Ward's linkage come near the species.
#
# The cophenetic correlation compares the heights at which pairs meet with their distances. It says
# how faithful the tree is to the distances, and not how good its clusters are.

# %%
# R: for (method in c("single", "complete", "average", "ward.D2")) {
# R:   tree <- hclust(d, method)
# R:   cat(method, ": cophenetic correlation ", round(cor(d, cophenetic(tree)), 3), "\n", sep = "")
# R:   print(table(cutree(tree, k = 3), iris$Species))
# R:   plot(tree, labels = FALSE, hang = -1, main = method, sub = "", xlab = "")
# R:   rect.hclust(tree, k = 3)
# R: }
_, axes = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
for ax, method in zip(axes.flat, ["single", "complete", "average", "ward.D2"], strict=True):
    tree = hclust(d, method)
    print(f"{method}: cophenetic correlation {np.corrcoef(d, cophenetic(tree))[0, 1]:.3f}")
    print(table(cutree(tree, k=3), iris["Species"]))
    plot(tree, labels=False, hang=-1, main=method, sub="", xlab="", ax=ax)
    rect_hclust(tree, k=3, ax=ax)

# %% [markdown]
# The silhouettes of Ward's three clusters show setosa well apart, and the other two touching.

# %%
# R: plot(silhouette(cutree(hclust(d, "ward.D2"), k = 3), d), col = 2:4, main = "Ward")
plot(silhouette(cutree(hclust(d, "ward.D2"), k=3), d), col=[2, 3, 4], main="Ward")

# %% [markdown]
# Chaining is not always a fault. Single linkage follows a cluster of any shape as long as a gap
# surrounds it, so it separates the rings that k-means could not.

# %%
# R: found <- cutree(hclust(dist(rings), "single"), k = 2)
# R: table(found, group)
# R: plot(rings, col = found)
found = cutree(hclust(dist(rings), "single"), k=2)
print(table(found, group))
plot(rings, col=found)
