"""Writes the typed wrappers of one family of MPIs, from the rows of meanings.txt."""

from __future__ import annotations

from .prototypes import Prototype
from .tables import Kind, Meaning, kind_of, stem

# These get the hot path inlined. Doing so for all would triple the time of the whole build.
_FREQUENT = {
    *("Send", "Recv", "Sendrecv", "Isend", "Irecv", "Allreduce", "Barrier", "Bcast"),
    *("Wait", "Waitall", "Waitany", "Test", "Testall", "Testany", "Testsome"),
}

_TEMPLATE = """
static struct sonde_mpi_link link_{name};
{attributes} static int wrap_{name}({declarations})
{{
    int (*next)({declarations}) = (int (*)({declarations}))link_{name}.next;
    struct sonde_frame from = SONDE_CALLER();
    struct sonde_mpi_call call;
    if (SONDE_UNLIKELY(!sonde_mpi_admit(&call, link_{name}.function, from)))
        return next({arguments});
    {before};
    sonde_mpi_enter(&call, from, {timing});
    {sync};
    int result = next({arguments});
    sonde_mpi_stop(&call);
    if (SONDE_LIKELY(result == MPI_SUCCESS)) {{
        {after};
    }}
    {finally};
    sonde_mpi_end(&call);
    return result;
}}
"""


def _parameter_names(prototype: Prototype, meaning: Meaning) -> list[str]:
    names = list(meaning.parameters)
    for position, parameter in enumerate(prototype.parameters[len(names) :], len(names)):
        if parameter.points_to("MPI_Request") or parameter.points_to("MPIO_Request"):
            names.append("request")
        else:
            names.append("status" if parameter.points_to("MPI_Status") else f"argument{position}")
    return names


def _operation_steps(name: str, names: list[str], kind: Kind, operation: str) -> dict[str, str]:
    call_class = f"SONDE_CLASS_{kind.call_class.upper()}"
    if stem(name).endswith("_init"):
        return {"after": f"sonde_request_prepared(*request, {call_class}, {operation})"}
    if "request" in names:
        arguments = f"call.measured, (uintptr_t)*request, {call_class}, {operation}"
        return {"after": f"sonde_request_begun({arguments})"}
    done = f"if (sonde_operation_matters(call.measured)) sonde_operation_done(call.measured, {operation}"
    if "status" not in names:
        return {"after": f"{done}, NULL)"}
    own_status = "MPI_Status own_status; status = sonde_status_or(status, &own_status)"
    return {"before": own_status, "after": f"{done}, status)"}


def _sync_steps(comm: str) -> dict[str, str]:
    wanted = "SONDE_UNLIKELY(sonde_mpi.sync_time)"
    return {
        "sync": f"uint64_t waited = {wanted} ? sonde_sync_wait({comm}) : 0",
        "finally": f"if ({wanted}) sonde_sync_book(call.measured, waited)",
    }


def _wrapper(name: str, prototype: Prototype, kind: Kind, meaning: Meaning) -> str:
    names = _parameter_names(prototype, meaning)
    parts = [{step: meaning.steps.get(step, "") for step in ("before", "after", "finally")}]
    if "operation" in meaning.steps:
        parts.append(_operation_steps(name, names, kind, meaning.steps["operation"]))
    if "sync" in meaning.steps and "request" not in names:
        parts.append(_sync_steps(meaning.steps["sync"]))
    steps = {
        step: "; ".join(part[step] for part in parts if part.get(step))
        for step in ("before", "sync", "after", "finally")
    }
    declarations = ", ".join(p.declare(names[i]) for i, p in enumerate(prototype.parameters))
    return _TEMPLATE.format(
        name=name,
        attributes="__attribute__((flatten))" if name[len("MPI_") :] in _FREQUENT else "",
        declarations=declarations or "void",
        arguments=", ".join(names),
        timing="SONDE_TIME_SOME" if kind.poll else "SONDE_TIME_ALL",
        **steps,
    )


def source(functions: dict[str, Prototype], kinds: list[Kind], meanings: dict[str, Meaning]) -> str:
    names = sorted(name for name in functions if stem(name) in meanings)
    return "\n".join(
        [
            "#define SONDE_HOT static inline",
            '#include "adapters/mpi/abi/wrapper.h"',
            *(_wrapper(n, functions[n], kind_of(kinds, n), meanings[stem(n)]) for n in names),
            "static const struct sonde_mpi_wrapper wrappers[] = {",
            *(f'{{"{name}", (void *)wrap_{name}, &link_{name}}},' for name in names),
            "};",
            "const struct sonde_mpi_module sonde_mpi_module = {",
            "SONDE_VERSION, sonde_mpi_connect, wrappers, SONDE_COUNT_OF(wrappers)};\n",
        ]
    )
