# The main job on a real cohort: does a glm of five-year death meet its targets?

library(vouch)

cohort <- subset(survival::flchain, death == 1 | futime >= 5 * 365)
cohort$died <- cohort$death == 1 & cohort$futime < 5 * 365

set.seed(1)
train <- sample(nrow(cohort), 2000)
model <- glm(died ~ age + sex + kappa + lambda, binomial, cohort[train, ])
holdout <- cohort[-train, ]
holdout$risk <- predict(model, holdout, type = "response")

fit <- certify_metrics(
  holdout,
  died,
  risk,
  regions_by(sex),
  threshold = 0.1,
  require = requirements(
    sensitivity >= 0.7,
    specificity >= 0.7,
    between(oe, 0.8, 1.25),
    auc >= 0.75
  )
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
