# Fits each problem in the folder given, with rrBLUP (one kernel) and gaston (one or two).
suppressMessages({library(rrBLUP); library(gaston)})

normalised <- function(K) K * (nrow(K) - 1) / (sum(diag(K)) - sum(K) / nrow(K))

for (folder in list.dirs(commandArgs(TRUE)[1], recursive = FALSE)) {
  read <- function(name) unname(as.matrix(read.table(file.path(folder, name), na.strings = "nan")))
  save <- function(name, ...) writeLines(format(c(...), digits = 15), file.path(folder, name))
  G <- normalised(A.mat(t(read("calls")) - 1, min.MAF = 0, impute.method = "mean"))
  records <- read("records")
  # Multiplying by the root of the weights leaves errors of equal variance.
  root <- sqrt(records[, 2])
  y <- root * records[, 3]
  X <- root * records[, -(1:3), drop = FALSE]
  Z <- root * diag(nrow(G))[records[, 1] + 1, ]

  kernels <- list(G)
  if (file.exists(file.path(folder, "second"))) {
    kernels[[2]] <- read("second")
    fit <- lmm.aireml(y, X, lapply(kernels, function(K) Z %*% K %*% t(Z)), eps = 1e-8, max_iter = 200, verbose = FALSE)
  } else {
    fit <- mixed.solve(y, Z, G, X, SE = TRUE)
    save("rrBLUP", fit$Vu, fit$Ve, fit$u, 1 - fit$u.SE^2 / (fit$Vu * diag(G)))
    fit <- lmm.diago(y, X, eigen(Z %*% G %*% t(Z), symmetric = TRUE), method = "brent", tol = 1e-9, verbose = FALSE)
    fit$Py <- solve(fit$tau * Z %*% G %*% t(Z) + fit$sigma2 * diag(length(y)), y - X %*% fit$BLUP_beta)
  }
  save("gaston", fit$tau, fit$sigma2, Reduce(`+`, Map(`*`, fit$tau, kernels)) %*% t(Z) %*% fit$Py)
}
