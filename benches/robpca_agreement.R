# Compares `backplate pca` with rrcov::PcaHubert on generated tables and on R's own data sets.
# Usage: Rscript benches/robpca_agreement.R [BACKPLATE]. Exits with 1 if they disagree.
#
# With all directions, PcaHubert differs from rospca only in its last cutoff, which is redone here.

backplate <- c(commandArgs(TRUE), "target/release/backplate")[1]

# Gives an older robustbase the reweighting factor that it has had since 0.99.
if (packageVersion("robustbase") < "0.99") {
  text <- gsub(".MCDcons(p, sum.w/n)", ".MCDcons(p, 0.975)", deparse(robustbase::covMcd), fixed = TRUE)
  assignInNamespace("covMcd", eval(parse(text = text), asNamespace("robustbase")), "robustbase")
}
suppressMessages(library(rrcov))

planted <- function(n, p, factors, share, draw = rnorm) {
  x <- matrix(draw(n * factors), n) %*% (matrix(rnorm(factors * p), factors) * factors:1)
  x + matrix(draw(n * p), n) / 2 + outer(seq_len(n) <= share * n, rnorm(p, sd = 6))
}
shipped <- function(name, package) get(data(list = name, package = package))

set.seed(1)
cases <- list(
  "clean, 120 x 8" = list(planted(120, 8, 3, 0)),
  "20% outliers, 200 x 12" = list(planted(200, 12, 4, 0.2)),
  "wide, 45 x 400" = list(planted(45, 400, 3, 0.1), k = 3),
  "square, 40 x 40" = list(planted(40, 40, 2, 0.1)),
  "heavy tails, 150 x 6" = list(planted(150, 6, 2, 0, function(n) rt(n, 2)), k = 2),
  "40% outliers, alpha 0.55" = list(planted(100, 10, 2, 0.4), k = 2, alpha = 0.55),
  "k = p, 80 x 3" = list(planted(80, 3, 3, 0.1), k = 3),
  "far from 0, 60 x 5" = list(planted(60, 5, 2, 0.1) + 1e5, alpha = 0.9),
  "iris" = list(iris[, 1:4], k = 2),
  "stackloss" = list(stackloss),
  "USArrests" = list(USArrests, k = 2),
  "swiss" = list(swiss),
  "mtcars" = list(scale(mtcars)),
  "milk" = list(shipped("milk", "robustbase"), k = 3),
  "bushfire" = list(shipped("bushfire", "robustbase"), k = 2),
  "wood" = list(shipped("wood", "robustbase")),
  "bus" = list(shipped("bus", "rrcov"), k = 3)
)

compare <- function(case) {
  x <- as.matrix(case[[1]])
  options <- case[-1]
  table <- tempfile(fileext = ".csv")
  scores <- tempfile(fileext = ".csv")
  write.csv(x, table)
  flags <- sprintf("--%s=%s", names(options), options)
  status <- system2(backplate, c("pca", table, "--scores", scores, flags), stdout = FALSE, stderr = FALSE)
  stopifnot(status == 0)
  ours <- read.csv(scores)

  fit <- do.call(PcaHubert, c(list(x, mcd = FALSE, maxdir = choose(nrow(x), 2)), options))
  has_od <- fit@k < fit@rank
  is_off <- if (has_od) fit@od > rrcov:::.crit.od(fit@od, method = "umcd", quan = fit@quan) else FALSE
  data.frame(
    k = fit@k,
    our_k = sum(startsWith(names(ours), "PC")),
    od_error = if (has_od) max(abs(ours$od - fit@od)) / max(fit@od) else max(ours$od),
    sd_error = max(abs(ours$sd - fit@sd)) / max(fit@sd),
    other_flags = sum(as.logical(ours$outlier) != (is_off | fit@sd > fit@cutoff.sd))
  )
}

results <- do.call(rbind, lapply(cases, compare))
print(results, digits = 2)
agrees <- with(results, k == our_k & od_error < 1e-6 & sd_error < 1e-6 & other_flags == 0)
quit(status = as.integer(!all(agrees)))
