"""R's statistical modelling in Python: R's numbers, printouts and random stream."""

from .core.loading import without_collection

with without_collection():
    from .core.distributions import dmvnorm, dnorm, dt, pchisq, pf, pnorm, pt, qchisq, qf, qnorm, qt
    from .core.errors import RStyleError, RStyleWarning
    from .core.options import options
    from .core.random.generators import rbinom, rexp, rnorm, rpois, runif, sample
    from .core.random.stream import set_seed
    from .formula.tables import contrasts, model_frame, model_matrix
    from .frames.binning import cut
    from .frames.building import data_frame
    from .frames.datasets import data
    from .frames.factors import droplevels, factor, levels, relevel
    from .frames.missing import na_exclude, na_fail, na_omit
    from .frames.picking import head, tail, unique
    from .frames.printing import rprint
    from .frames.reading import read_csv, read_csv2, read_delim, read_table
    from .frames.scaling import scale
    from .frames.sequences import seq
    from .frames.structure import rstr
    from .frames.tabulation import table
    from .frames.writing import write_csv, write_table
    from .generics import (
        AIC,
        BIC,
        add1,
        anova,
        augment,
        coef,
        coefficients,
        confint,
        confint_default,
        cooks_distance,
        covratio,
        deviance,
        df_residual,
        dfbeta,
        dfbetas,
        dffits,
        drop1,
        extractAIC,
        fitted,
        glance,
        hatvalues,
        lines,
        logLik,
        nobs,
        plot,
        predict,
        resid,
        residuals,
        rstandard,
        rstudent,
        sigma,
        step,
        summary,
        tidy,
        update,
        vcov,
        vif,
        weights,
    )
    from .graphics.base import abline, points
    from .graphics.palettes import rainbow
    from .models.glm import (
        Gamma,
        binomial,
        gaussian,
        glm,
        glm_control,
        inverse_gaussian,
        poisson,
        quasi,
        quasibinomial,
        quasipoisson,
    )
    from .models.hclust import (
        as_dist,
        as_matrix,
        cophenetic,
        cutree,
        dist,
        hclust,
        rect_hclust,
        silhouette,
        sortSilhouette,
    )
    from .models.kernel_ridge import kernel_matrix, krr
    from .models.kmeans import kmeans
    from .models.lm import lm
    from .models.penalised import (
        bias_variance,
        cv_glmnet,
        elastic_net,
        glmnet,
        lasso,
        logistic,
        ridge,
    )
    from .models.roc import auc, ci_auc, confusion_matrix, coords, roc, roc_test
    from .models.svm import svm, tune, tune_control, tune_svm
    from .models.t_test import t_test
    from .reports.comparison import model_table

__all__ = [
    "AIC", "BIC", "Gamma", "RStyleError", "RStyleWarning", "abline", "add1", "anova", "as_dist",
    "as_matrix", "auc", "augment", "bias_variance", "binomial", "ci_auc", "coef", "coefficients",
    "confint", "confint_default", "confusion_matrix", "contrasts", "cooks_distance", "coords",
    "cophenetic", "covratio", "cut", "cutree", "cv_glmnet", "data", "data_frame", "deviance",
    "df_residual", "dfbeta", "dfbetas", "dffits", "dist", "dmvnorm", "dnorm", "drop1", "droplevels",
    "dt", "elastic_net", "extractAIC", "factor", "fitted", "gaussian", "glance", "glm",
    "glm_control", "glmnet", "hatvalues", "hclust", "head", "inverse_gaussian", "kernel_matrix",
    "kmeans", "krr", "lasso", "levels", "lines", "lm", "logLik", "logistic", "model_frame",
    "model_matrix", "model_table", "na_exclude", "na_fail", "na_omit", "nobs", "options", "pchisq",
    "pf", "plot", "pnorm", "points", "poisson", "predict", "pt", "qchisq", "qf", "qnorm", "qt",
    "quasi", "quasibinomial", "quasipoisson", "rainbow", "rbinom", "read_csv", "read_csv2",
    "read_delim", "read_table", "rect_hclust", "relevel", "resid", "residuals", "rexp", "ridge",
    "rnorm", "roc", "roc_test", "rpois", "rprint", "rstandard", "rstr", "rstudent", "runif",
    "sample", "scale", "seq", "set_seed", "sigma", "silhouette", "sortSilhouette", "step",
    "summary", "svm", "t_test", "table", "tail", "tidy", "tune", "tune_control", "tune_svm",
    "unique", "update", "vcov", "vif", "weights", "write_csv", "write_table",
]  # fmt: skip
