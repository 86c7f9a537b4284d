"""e1071's printouts of a machine."""

from collections.abc import Iterable

from ...core.options import settings as options
from ...output.numbers import format_number
from .components import Components


def _numbers(values: Iterable[float]) -> str:
    return " ".join(format_number(value, na="NaN") for value in values)


def svm_text(fit: Components) -> str:
    """R's ``print`` of a machine. It shows γ by the type of machine, whatever the kernel."""
    settings, kernel = fit.settings, fit.settings.kernel
    known = settings.parameters
    shows_gamma = settings.type not in ("C-classification", "nu-regression")
    lines = {
        "cost": known.get("cost"),
        "degree": known.get("degree"),
        "gamma": kernel.gamma if shows_gamma and kernel.function is None else None,
        "coef.0": known.get("coef0"),
        "alpha": known.get("alpha"),
        "nu": known.get("nu"),
        "epsilon": known.get("epsilon"),
    }
    words: dict[str, str] = {"SVM-Type": settings.type, "SVM-Kernel": kernel.name}
    if settings.has_classes and settings.multiclass == "ova":
        words["multiclass"] = "one-versus-all"
    words |= {name: format_number(value) for name, value in lines.items() if value is not None}
    text = f"\nCall:\n{fit.call.text(int(0.8 * options().width))}\n\n\nParameters:\n"
    text += "".join(f"{name:>11}:  {word} \n" for name, word in words.items())
    if settings.type == "eps-regression":
        text += "\n" if fit.sigma is None else f"\nSigma:  {format_number(fit.sigma)} \n\n"
    return f"{text}\nNumber of Support Vectors:  {fit.tot_nSV}\n\n"


def svm_summary_text(fit: Components) -> str:
    """R's ``print`` of a machine's summary."""
    text = svm_text(fit)
    if fit.settings.has_classes:
        text += (
            f" ( {' '.join(map(str, fit.nSV))} )\n\n\nNumber of Classes:  {fit.nclasses} \n\n"
            f"Levels: \n {' '.join(fit.level_names)}"
        )
    text += "\n\n"
    if fit.settings.type == "one-classification":
        text += "\nNumber of Classes: 1\n\n\n"
    if (scores := fit.validation) is not None:
        text += f"{len(scores.by_fold)}-fold cross-validation on training data:\n\n"
        if scores.squared_correlation is None:
            text += f"Total Accuracy: {_numbers([scores.total])} \nSingle Accuracies:\n"
        else:
            text += (
                f"Total Mean Squared Error: {_numbers([scores.total])} \n"
                f"Squared Correlation Coefficient: {_numbers([scores.squared_correlation])} \n"
                "Mean Squared Errors:\n"
            )
        text += f" {_numbers(scores.by_fold)} \n\n"
    return text + "\n\n"
