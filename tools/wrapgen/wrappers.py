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

_GENERAL_CASE = """
static struct sonde_mpi_link link_{name};
__attribute__((noinline)) static int general_{name}({declarations}, struct sonde_frame from)
{{{general}
}}
static int wrap_{name}({declarations})
{{{call_general}
}}
"""

# The empty statement keeps the frame that the general case is told of.
_CALL_GENERAL = """
        int general_result = general_{name}({arguments}, SONDE_CALLER());
        __asm__ volatile("");
        return general_result;"""

# A usual case has the wrapper to itself, so that nothing else competes for registers.
_USUAL_CASE = """
__attribute__((flatten)) static int {prefix}_{name}({declarations})
{{
    struct sonde_frame from = SONDE_CALLER();
    struct sonde_mpi_call call;
    if (SONDE_UNLIKELY(!sonde_mpi_admit_usual(&call, link_{name}.function, from, {observers}))) {{
        {call_general}
    }}{measure}
}}
"""
_USUAL_CASES = {"plain": "SONDE_OBSERVERS_NONE", "trace": "SONDE_OBSERVERS_TRACE_ONLY"}


def _is_frequent(name: str) -> bool:
    return name[len("MPI_") :] in _FREQUENT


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


def _with_buffers(operation: str, names: list[str]) -> str:
    buffers = [name for name in names if name in ("buf", "sendbuf", "recvbuf", "origin")]
    if not buffers:
        return operation
    return f"sonde_with_buffers({operation}, {', '.join([*buffers, 'NULL'][:2])})"


def _sync_steps(comm: str) -> dict[str, str]:
    wanted = "SONDE_UNLIKELY(sonde_mpi.sync_time)"
    return {
        "sync": f"uint64_t waited = {wanted} ? sonde_sync_wait({comm}) : 0",
        "finally": f"if ({wanted}) sonde_sync_book(call.measured, waited)",
    }


def _blocking_steps(meaning: Meaning) -> dict[str, str]:
    comm = meaning.steps.get("sync")
    collective = f"sonde_await_on(&call, (uintptr_t){comm})" if comm else ""
    return {"before": meaning.steps.get("blocks", collective)}


def _measure(parts: list[dict[str, str]], fields: dict[str, str]) -> str:
    steps = {
        step: "; ".join(part[step] for part in parts if part.get(step))
        for step in ("before", "sync", "after", "finally")
    }
    return _MEASURE.format(**steps, **fields)


def _wrapper(name: str, prototype: Prototype, kind: Kind, meaning: Meaning) -> str:
    names = _parameter_names(prototype, meaning)
    parts = [{step: meaning.steps.get(step, "") for step in ("before", "after", "finally")}]
    general_parts = list(parts)
    if operation := meaning.steps.get("operation"):
        parts.append(_operation_steps(name, names, kind, operation))
        general_parts.append(_operation_steps(name, names, kind, _with_buffers(operation, names)))
    if "request" not in names:
        parts.append(_blocking_steps(meaning))
        general_parts.append(_blocking_steps(meaning))
    syncs = "sync" in meaning.steps and "request" not in names
    sync_parts = [_sync_steps(meaning.steps["sync"])] if syncs else []
    declared = ", ".join(p.declare(names[i]) for i, p in enumerate(prototype.parameters)) or "void"
    fields = {
        "name": name,
        "declarations": declared,
        "arguments": ", ".join(names),
        "next": f"((int (*)({declared}))link_{name}.next)",
        "timing": kind.timing,
    }
    general = _GENERAL.format(measure=_measure(general_parts + sync_parts, fields), **fields)
    if not _is_frequent(name):
        return _WRAPPER.format(general=general, **fields)
    fields["call_general"] = _CALL_GENERAL.format(**fields)
    usual = {"measure": _measure(parts, fields)}
    return _GENERAL_CASE.format(general=general, **fields) + "".join(
        _USUAL_CASE.format(prefix=prefix, observers=observers, **usual, **fields)
        for prefix, observers in _USUAL_CASES.items()
    )


def _table_row(name: str) -> str:
    prefixes = ["wrap", *_USUAL_CASES] if _is_frequent(name) else ["wrap"]
    codes = ", ".join(f"(void *){prefix}_{name}" for prefix in prefixes)
    return f'{{"{name}", {{{codes}}}, &link_{name}}},'


def source(functions: dict[str, Prototype], kinds: list[Kind], meanings: dict[str, Meaning]) -> str:
    names = sorted(name for name in functions if stem(name) in meanings)
    return "\n".join(
        [
            "#define SONDE_HOT static inline",
            '#include "adapters/mpi/abi/wrapper.h"',
            *(_wrapper(n, functions[n], kind_of(kinds, n), meanings[stem(n)]) for n in names),
            "static const struct sonde_mpi_wrapper wrappers[] = {",
            *map(_table_row, names),
            "};",
            "const struct sonde_mpi_module sonde_mpi_module = {",
            "SONDE_VERSION, sonde_mpi_connect, wrappers, SONDE_COUNT_OF(wrappers)};\n",
        ]
    )
