# Writes the bundled data sets and catalogue.json, which holds what CSV cannot:
# each column's type, its levels, and whether the row names are automatic.
# Usage, from this folder: Rscript export.R
names <- c("iris", "mtcars", "faithful", "cars", "women", "trees", "airquality", "ToothGrowth",
           "PlantGrowth", "warpbreaks", "InsectSprays", "USArrests", "swiss", "longley", "esoph")
sets <- c(mget(names, as.environment("package:datasets")),
          list(Credit = ISLR::Credit, Pima.tr = MASS::Pima.tr, Pima.te = MASS::Pima.te))

describe <- function(column) {
  if (is.factor(column)) list(levels = I(levels(column)), ordered = is.ordered(column))
  else typeof(column)
}

# The shortest text that reads back as the same double.
exact <- function(column) {
  if (!is.double(column)) return(column)
  short <- sprintf("%.15g", column)
  ifelse(as.numeric(short) == column, short, sprintf("%.17g", column))
}

catalogue <- Map(function(name, frame) {
  named <- .row_names_info(frame) > 0
  columns <- lapply(frame, describe)
  frame[] <- lapply(frame, exact)
  write.csv(frame, paste0(name, ".csv"), row.names = named, quote = FALSE)
  list(row_names = named, columns = columns)
}, names(sets), sets)
jsonlite::write_json(catalogue, "catalogue.json", auto_unbox = TRUE, pretty = TRUE)
