# R FNN's cover tree: Rscript fnn_cover.R INPUT.fbin OUTPUT_FOLDER K
library(FNN)
arguments <- commandArgs(trailingOnly = TRUE)
k <- as.integer(arguments[3])
now <- function() proc.time()[["elapsed"]]
cat("ready\n")
flush(stdout())

started <- now()
input <- file(arguments[1], "rb")
shape <- readBin(input, "integer", 2)
points <- matrix(readBin(input, "double", prod(shape), size = 4), nrow = shape[1], byrow = TRUE)
close(input)
read <- now()

graph <- get.knn(points, k, algorithm = "cover_tree")
searched <- now()

output <- file(file.path(arguments[2], "graph.ibin"), "wb")
writeBin(c(shape[1], k, t(graph$nn.index) - 1L), output)
writeBin(c(t(graph$nn.dist)), output, size = 4)
close(output)
cat(sprintf('{"read": %f, "search": %f, "write": %f}\n', read - started, searched - read, now() - searched))
