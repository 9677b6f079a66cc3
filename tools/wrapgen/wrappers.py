"""Writes the typed wrappers of one family of MPIs, from the rows of meanings.txt."""

from __future__ import annotations

from .prototypes import Prototype
from .tables import Kind, Meaning, kind_of, stem

# These get the hot path inlined. Doing so for all would triple the time of the whole build.
_FREQUENT = {
    *("Send", "Recv", "Sendrecv", "Isend", "Irecv", "Allreduce", "Barrier", "Bcast"),
    *("Wait", "Waitall", "Waitany", "Test", "Testall", "Testany", "Testsome"),
}

_MEASURE = """
    {before};
    sonde_mpi_enter(&call, from, {timing});
    {sync};
    int result = {next}({arguments});
    sonde_mpi_stop(&call);
    if (SONDE_LIKELY(result == MPI_SUCCESS)) {{
        {after};
    }}
    {finally};
    sonde_mpi_end(&call);
    return result;"""

_GENERAL = """
    struct sonde_mpi_call call;
    if (SONDE_UNLIKELY(!sonde_mpi_admit(&call, link_{name}.function, from)))
        return {next}({arguments});{measure}"""

_WRAPPER = """
static struct sonde_mpi_link link_{name};
static int wrap_{name}({declarations})
{{
    struct sonde_frame from = SONDE_CALLER();{general}
}}
"""

# The usual case has the wrapper to itself, so that nothing else competes for registers. The empty
# statement after the call of the general case keeps the frame that `from` describes.
_FREQUENT_WRAPPER = """
static struct sonde_mpi_link link_{name};
__attribute__((flatten, noinline))
static int general_{name}({declarations}, struct sonde_frame from)
{{{general}
}}
__attribute__((flatten)) static int wrap_{name}({declarations})
{{
    struct sonde_frame from = SONDE_CALLER();
    struct sonde_mpi_call call;
    if (SONDE_UNLIKELY({unusual}!sonde_mpi_admit_plain(&call, link_{name}.function, from))) {{
        int general_result = general_{name}({arguments}, from);
        __asm__ volatile("");
        return general_result;
    }}{plain_measure}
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
        return {"after": f"sonde_pending_keep((uintptr_t)*request, {operation}, {call_class})"}
    if "request" in names:
        arguments = f"&call, (uintptr_t)*request, {call_class}, {operation}"
        return {"after": f"sonde_request_begun({arguments})"}
    done = f"if (sonde_operation_matters(&call)) sonde_operation_done(&call, {operation}"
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


def _measure(parts: list[dict[str, str]], fields: dict[str, str]) -> str:
    steps = {
        step: "; ".join(part[step] for part in parts if part.get(step))
        for step in ("before", "sync", "after", "finally")
    }
    return _MEASURE.format(**steps, **fields)


def _wrapper(name: str, prototype: Prototype, kind: Kind, meaning: Meaning) -> str:
    names = _parameter_names(prototype, meaning)
    parts = [{step: meaning.steps.get(step, "") for step in ("before", "after", "finally")}]
    if "operation" in meaning.steps:
        parts.append(_operation_steps(name, names, kind, meaning.steps["operation"]))
    syncs = "sync" in meaning.steps and "request" not in names
    sync_parts = [_sync_steps(meaning.steps["sync"])] if syncs else []
    declared = ", ".join(p.declare(names[i]) for i, p in enumerate(prototype.parameters)) or "void"
    fields = {
        "name": name,
        "declarations": declared,
        "arguments": ", ".join(names),
        "next": f"((int (*)({declared}))link_{name}.next)",
        "timing": "SONDE_TIME_SOME" if kind.poll else "SONDE_TIME_ALL",
    }
    general = _GENERAL.format(measure=_measure(parts + sync_parts, fields), **fields)
    if name[len("MPI_") :] not in _FREQUENT:
        return _WRAPPER.format(general=general, **fields)
    unusual = "sonde_mpi.sync_time || " if syncs else ""
    plain = _measure(parts, fields)
    return _FREQUENT_WRAPPER.format(general=general, unusual=unusual, plain_measure=plain, **fields)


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
