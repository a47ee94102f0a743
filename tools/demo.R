# The main job on a real cohort: where can a glm be trusted on five-year death?

library(vouch)

cohort <- subset(survival::flchain, death == 1 | futime >= 5 * 365)
cohort$died <- cohort$death == 1 & cohort$futime < 5 * 365

set.seed(1)
train <- sample(nrow(cohort), 2000)
model <- glm(died ~ age + sex + kappa + lambda, binomial, cohort[train, ])
holdout <- cohort[-train, ]
holdout$risk <- predict(model, holdout, type = "response")

fit <- certify_regions(
  holdout,
  truth = died,
  estimate = risk,
  alpha = 0.1,
  regions = regions_by(sex, band = cut(age, c(49, 60, 70, 80, Inf)))
)
print(fit)

ggplot2::ggsave(
  ".build/demo.png",
  autoplot(fit),
  width = 7,
  height = 4,
  dpi = 150
)
cat("\nThe plot is in .build/demo.png\n")
