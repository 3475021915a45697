library(ggplot2)
library(ggrepel)
library(ggpubr)
library(ggthemes)
library(patchwork)
library(viridis)
viridis(3)
magma(4, alpha = 0.5)
length(c(inferno(2), plasma(2), cividis(2), rocket(2), mako(2), turbo(2)))
cars <- transform(mtcars, name = rownames(mtcars), cyl = factor(cyl))
ggplot(cars, aes(x = "", fill = cyl)) + geom_bar(width = 1) + coord_polar("y") + scale_fill_viridis_d()
ggplot(cars, aes(factor(carb), fill = cyl)) + geom_bar() + coord_polar()
points <- ggplot(cars, aes_string("wt", "mpg")) + geom_point(aes(color = hp))
points + geom_text_repel(aes(label = name), size = 3) + scale_color_viridis(option = "C")
points + facet_wrap(~am, labeller = label_both) + scale_color_distiller(palette = "Spectral") + theme_economist_white()
points + facet_wrap(~am, labeller = labeller(am = c("0" = "automatic", "1" = "manual"))) + theme_economist()
ggplot(data.frame(x = c(-3, 5)), aes(x)) + stat_function(fun = dnorm, args = list(mean = 1)) +
  geom_function(fun = function(x) exp(-abs(x)), colour = "red")
means <- ggplot(cars, aes(cyl, mpg)) + stat_summary(fun = mean, geom = "bar") +
  stat_summary(fun.data = mean_se, geom = "errorbar", width = 0.2)
means + points
ggarrange(means, points, labels = c("A", "B"), ncol = 2)
both <- list(cowplot::plot_grid(means, points), wrap_plots(list(means, points)), means / points, means | points)
grid <- expand.grid(x = 1:20, y = 1:20)
ggplot(grid, aes(x, y, z = sin(x / 4) * y)) + geom_contour()
ggplot(cars[1:4, ], aes(mpg, name)) + geom_errorbarh(aes(xmin = mpg - 1, xmax = mpg + 2)) +
  geom_label_repel(aes(label = hp))
ggboxplot(ToothGrowth, x = "dose", y = "len", color = "supp", palette = "jco", add = "jitter")
ggscatter(cars, x = "wt", y = "mpg", add = "reg.line", conf.int = TRUE)
gghistogram(iris, "Sepal.Length", fill = "Species", bins = 15)
more <- list(ggviolin(iris, "Species", "Sepal.Width"), ggdensity(iris, "Sepal.Width"))
ggcorrplot::ggcorrplot(cor(mtcars[1:6]), hc.order = TRUE, type = "lower", lab = TRUE)
vioplot::vioplot(len ~ dose, data = ToothGrowth, col = "gold")
scales <- list(
  scale_colour_viridis(), scale_fill_viridis(discrete = TRUE), scale_color_viridis_c(), scale_colour_viridis_c(),
  scale_fill_viridis_c(), scale_color_viridis_d(), scale_colour_viridis_d(), scale_colour_distiller(),
  scale_fill_distiller(), scale_size_area(), scale_size_identity(), scale_alpha_continuous(), scale_linetype(),
  scale_linetype_discrete(), scale_shape_discrete(), guide_colourbar(), as_labeller(c(a = "b"))
)
themes <- list(
  theme_tufte(), theme_few(), theme_fivethirtyeight(), theme_wsj(), theme_solarized(), theme_stata(), theme_hc(),
  theme_pubr(), cowplot::theme_cowplot()
)
layers <- list(geom_bin_2d(), geom_blank(), stat_boxplot(), stat_density2d(), stat_density_2d(), geom_path(arrow = arrow()))
c(length(scales), length(themes), length(layers))
