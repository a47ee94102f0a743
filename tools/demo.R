# The README's example: which breast biopsies may a model decide alone?

library(vouch)

biopsies <- subset(MASS::biopsy, !duplicated(ID))
set.seed(1)
train <- sample(nrow(biopsies), 150)
model <- glm(class ~ V1 + V3 + V7, binomial, biopsies[train, ])
holdout <- biopsies[-train, ]
holdout$risk <- predict(model, holdout, type = "response")

alone <- certify_cutoffs(
  holdout,
  class,
  risk,
  alpha = 0.03,
  event = "malignant"
)
print(alone)
cat("\n")

print(certify_metrics(
  holdout,
  class,
  risk,
  event = "malignant",
  require = requirements(
    auc >= 0.9,
    sensitivity >= 0.85,
    between(oe, 0.8, 1.25)
  )
))

ggplot2::ggsave(
  ".build/demo.png",
  autoplot(alone),
  width = 7,
  height = 4,
  dpi = 150
)
cat("\nThe plot is in .build/demo.png\n")
