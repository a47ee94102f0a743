# The README's example: which breast biopsies may a model decide alone?

library(vouch)

biopsies <- subset(MASS::biopsy, !duplicated(ID))
biopsies$cancer <- biopsies$class == "malignant"
set.seed(1)
train <- sample(nrow(biopsies), 150)
model <- glm(cancer ~ V1 + V3 + V7, binomial, biopsies[train, ])
holdout <- biopsies[-train, ]
holdout$risk <- predict(model, holdout, type = "response")

alone <- certify_cutoffs(holdout, cancer, risk, alpha = 0.03)
print(alone)
cat("\n")

wanted <- requirements(auc >= 0.9, sensitivity >= 0.85, between(oe, 0.8, 1.25))
print(certify_metrics(holdout, cancer, risk, require = wanted))

ggplot2::ggsave(
  ".build/demo.png",
  autoplot(alone),
  width = 7,
  height = 4,
  dpi = 150
)
cat("\nThe plot is in .build/demo.png\n")
