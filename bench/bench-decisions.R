# How much is decided from the same rows: by `adjust`, by a threshold, by an
# interval, by a budget of labels and by a scan.

source("bench/helpers.R")
set.seed(1)

average <- function(name, runs, run) {
  found <- rowMeans(rbind(replicate(runs, run())))
  cat(
    name,
    ": ",
    toString(paste(names(found), round(found, 3))),
    "\n",
    sep = ""
  )
}
width <- function(fit) tidy(fit)$upper - tidy(fit)$lower
modes <- c("all", "regions", "none")

wanted <- requirements(
  sensitivity >= 0.78,
  specificity >= 0.55,
  between(oe, 0.8, 1.25),
  ppv,
  npv,
  brier
)
average("Regions trusted, of four with three targets", 150, function() {
  rows <- data.frame(p = rbeta(6000, 0.5, 3), g = 1:4)
  rows$y <- runif(6000) < rows$p
  sapply(modes, function(adjust) {
    table <- tidy(certify_metrics(
      rows,
      "y",
      "p",
      regions_by("g"),
      require = wanted,
      threshold = 0.1,
      adjust = adjust
    ))
    table <- table[!is.na(table$status), ]
    mean(tapply(table$status == "trusted", table$g, all))
  })
})

average("The three groups of twelve that err 7%, trusted", 400, function() {
  rows <- data.frame(g = rep(1:12, 600), y = TRUE)
  rows$guess <- runif(7200) > ifelse(rows$g > 9, 0.07, 0.03)
  sapply(modes, function(adjust) {
    fit <- certify_regions(rows, "y", "guess", regions_by("g"), adjust = adjust)
    mean(tidy(fit)$status[10:12] == "trusted")
  })
})

# Calibrated binormal scores with an AUC of 0.9, at a prevalence of 0.2.
gap <- sqrt(2) * qnorm(0.9)
risk <- function(x) plogis(qlogis(0.2) + gap * x - gap^2 / 2)
raw <- function(p) (qlogis(p) - qlogis(0.2) + gap^2 / 2) / gap
for (n in c(500, 2000)) {
  average(paste("A threshold from", n, "rows"), 400, function() {
    rows <- data.frame(y = runif(n) < 0.2)
    rows$p <- risk(rnorm(n, gap * rows$y))
    cut_for <- function(require) {
      raw(
        glance(certify_threshold(rows, "y", "p", require = require))$threshold
      )
    }
    found <- c(
      specificity = pnorm(cut_for(requirements(sensitivity >= 0.9))),
      sensitivity = pnorm(gap - cut_for(requirements(ppv >= 0.7)))
    )
    replace(found, is.na(found), 0)
  })
}

ames <- dataset("ames", "modeldata")
average("Intervals on ames", 50, function() {
  part <- sample(rep_len(1:3, nrow(ames)))
  model <- lm(
    log(Sale_Price) ~ log(Gr_Liv_Area) +
      Year_Built +
      log(Lot_Area) +
      Total_Bsmt_SF +
      Garage_Cars,
    ames[part == 1, ]
  )
  ames$guess <- exp(predict(model, ames))
  edges <- quantile(ames$guess[part == 1], 1:2 / 3)
  ames$band <- findInterval(ames$guess, edges)
  fresh <- ames[part == 3, ]
  judge <- function(...) {
    fit <- certify_intervals(ames[part == 2, ], "Sale_Price", "guess", ...)
    ends <- predict(fit, fresh)
    held <- ends$.pred_lower <= fresh$Sale_Price &
      fresh$Sale_Price <= ends$.pred_upper
    c(
      min(tapply(held, fresh$band, mean)),
      mean(ends$.pred_upper - ends$.pred_lower)
    )
  }
  split <- judge(method = "conformal")
  absolute <- judge(regions_by("band"))
  relative <- judge(regions_by("band"), relative = TRUE)
  c(
    split_worst = split[[1]],
    worst = absolute[[1]],
    width = absolute[[2]] / split[[2]],
    relative_worst = relative[[1]],
    relative_width = relative[[2]] / split[[2]]
  )
})

alerts <- data.frame(id = 1:1e5, y = runif(1e5) < 0.03)
alerts$p <- plogis(rnorm(1e5, 2.6 * alerts$y) - 2.1)
alerts$p <- plogis(qlogis(alerts$p) - quantile(qlogis(alerts$p), 0.96))
wanted <- requirements(ppv, sensitivity)
average("Widths from 500 drawn labels, then uniform ones", 60, function() {
  drawn <- suppressMessages(draw_labels(alerts, 500, "p"))
  c(
    width(certify_metrics(
      drawn,
      "y",
      "p",
      population = alerts,
      require = wanted
    )),
    width(certify_metrics(
      alerts[sample(1e5, 500), ],
      "y",
      "p",
      require = wanted
    ))
  )
})

judged <- function(n, wrong) {
  rows <- data.frame(y = runif(n) < 0.83, guess = TRUE)
  rows$judge <- xor(rows$y, runif(n) < wrong)
  rows
}
for (wrong in c(0.08, 0.5)) {
  average(paste("Width with a judge wrong on", wrong), 60, function() {
    rows <- judged(400, wrong)
    pool <- judged(20000, wrong)[-1]
    of <- function(...) {
      width(certify_metrics(
        rows,
        "y",
        "guess",
        require = requirements("accuracy"),
        ...
      ))
    }
    c(
      exact = of(proxy = "judge", unlabelled = pool),
      approximate = of(
        proxy = "judge",
        unlabelled = pool,
        method = "approximate"
      )
    ) /
      of()
  })
}

average("Paired PPV, width over the bootstrap's", 10, function() {
  x <- rnorm(5000, -1.5, 1.5)
  rows <- data.frame(y = runif(5000) < plogis(x))
  rows$new <- plogis(x + rnorm(5000, 0, 0.2))
  rows$old <- plogis(x + rnorm(5000, 0, 0.2))
  gaps <- replicate(1000, {
    i <- sample(5000, replace = TRUE)
    mean(rows$y[i][rows$new[i] > 0.5]) - mean(rows$y[i][rows$old[i] > 0.5])
  })
  width(compare_models(
    rows,
    "y",
    "new",
    "old",
    metric = "ppv",
    method = "approximate"
  )) /
    diff(quantile(gaps, c(0.05, 0.95), names = FALSE))
})

average("compare_groups(), width with weights of 1 over none", 10, function() {
  rows <- data.frame(g = 1:2, p = runif(2000), w = 1)
  of <- function(...) {
    fit <- compare_groups(rows, NULL, "p", regions_by("g"), ratio = 0.8, ...)
    mean(width(fit))
  }
  of(weights = "w", max_weight = 1) / of()
})

scan_of <- function(weak) {
  rows <- data.frame(matrix(runif(6e4), 3000), y = TRUE)
  rows$guess <- runif(3000) > ifelse(rows$X7 > 0.8, weak, 0.1)
  tidy(scan_regions(rows, "y", "guess", 1:20))
}
average("A scan puts the weak fifth first, as worse", 200, function() {
  first <- scan_of(0.25)[1, ]
  startsWith(first$region, "X7 >") && first$finding %in% "worse"
})
average("A scan of noise finds anything", 200, function() {
  any(!is.na(scan_of(0.1)$finding))
})

# Ten features, of which the first has two values.
finds <- function(weak, error, slice) {
  rows <- data.frame(matrix(runif(3e4), 3000), y = TRUE)
  rows$X1 <- rows$X1 > 0.5
  rows$guess <- runif(3000) > ifelse(eval(weak, rows), error, 0.1)
  table <- tidy(scan_regions(rows, "y", "guess", 1:10))
  any(startsWith(table$region, slice) & table$finding %in% "worse")
}
average("A scan finds a fifth that errs 17%", 400, function() {
  finds(quote(X7 > 0.8), 0.17, "X7 >")
})
average("A scan finds a half that errs 15.5%", 400, function() {
  finds(quote(X1), 0.155, "X1")
})

average("Sensitivity for a PPV of 0.7, on 500 rows", 400, function() {
  draw <- function(n) {
    y <- runif(n) < 0.2
    data.frame(y, p = plogis(qlogis(0.2) + gap * (rnorm(n, gap * y) - gap / 2)))
  }
  gap <- sqrt(2) * qnorm(0.9)
  rows <- draw(500)
  reached <- function(...) {
    wanted <- requirements(ppv >= 0.7)
    at <- certify_threshold(rows, "y", "p", require = wanted, ...)$threshold
    cut <- (qlogis(at) - qlogis(0.2)) / gap + gap / 2
    if (is.na(at)) 0 else pnorm(cut, gap, lower.tail = FALSE)
  }
  c(alone = reached(), guided = reached(guide = draw(1500)))
})
