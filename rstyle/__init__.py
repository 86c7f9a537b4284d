"""R's statistical modelling in Python: R's numbers, printouts and random stream."""

from .core.distributions import dmvnorm, dnorm, dt, pchisq, pf, pnorm, pt, qchisq, qf, qnorm, qt
from .core.errors import RStyleError, RStyleWarning
from .core.options import options
from .core.random.generators import rbinom, rexp, rnorm, rpois, runif, sample
from .core.random.stream import set_seed
from .formula.tables import model_frame, model_matrix
from .frames.base import head, scale, seq, tail, unique
from .frames.binning import cut
from .frames.building import data_frame
from .frames.datasets import data
from .frames.factors import droplevels, factor, levels, relevel
from .frames.missing import na_exclude, na_fail, na_omit
from .frames.printing import rprint
from .frames.reading import read_csv, read_csv2, read_delim, read_table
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
)
from .graphics.base import abline, points, rainbow
from .models.glm import *
from .models.hclust import *
from .models.kernel_ridge import *
from .models.kmeans import *
from .models.lm import *
from .models.penalised import *
from .models.roc import *
from .models.svm import *
from .models.t_test import *
from .reports.comparison import model_table

__all__ = [name for name, value in globals().items() if callable(value) and name[0] != "_"]
