# The main job on a real cohort: can a glm stand in for the central laboratory,
# which read the histology of every tumour?

library(vouch)

tumours <- transform(survival::nwtco, unfavourable = histol == 2)
set.seed(1)
train <- sample(nrow(tumours), 1000)
model <- glm(unfavourable ~ instit + stage + age, binomial, tumours[train, ])
holdout <- tumours[-train, ]
holdout$risk <- predict(model, holdout, type = "response")

print(certify_cutoffs(
  holdout,
  unfavourable,
  risk,
  alpha = 0.05,
  by_label = TRUE
))
cat("\n")
print(scan_regions(holdout, unfavourable, risk, c(instit, stage, age)))
cat("\n")

fit <- certify_metrics(
  holdout,
  unfavourable,
  risk,
  regions_by(study),
  require = requirements(specificity >= 0.95, sensitivity >= 0.85)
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
