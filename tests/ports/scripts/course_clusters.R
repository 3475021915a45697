# Clustering the American states
df <- USArrests
df <- na.omit(df)
apply(df, 2, mean)
sapply(df, sd)
df_scaled <- scale(df)
head(df_scaled, 3)

set.seed(123)
wss <- numeric(6)
for (k in 1:6) {
  wss[k] <- kmeans(df_scaled, centers = k, nstart = 5)$tot.withinss
}
plot(1:6, wss, type = "b", xlab = "Number of clusters", ylab = "Within sum of squares")

km <- kmeans(df_scaled, centers = 3, nstart = 10)
km$size
km$centers
km$betweenss / km$totss
df$cluster <- km$cluster
head(df)
aggregate(USArrests, by = list(cluster = km$cluster), mean)
rownames(df)[df$cluster == 1]

d <- dist(df_scaled, method = "euclidean")
hc <- hclust(d, method = "complete")
plot(hc, cex = 0.6)
groups <- cutree(hc, k = 3)
table(groups, km$cluster)

pca <- prcomp(USArrests, scale. = TRUE)
summary(pca)
pca$center
variance <- pca$sdev^2
pve <- variance / sum(variance)
round(cumsum(pve), 3)
scores <- as.data.frame(pca$x)
plot(scores$PC1, scores$PC2, col = km$cluster)
