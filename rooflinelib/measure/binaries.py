"""Read executables and shared libraries."""

import mmap
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import capstone
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from rooflinelib.measure import instructions
from rooflinelib.measure.instructions import Work

_EXECUTABLE_SEGMENT, _EXECUTABLE_SECTION = 1, 4
_LONGEST_INSTRUCTION = 15
_MACHINES = {
    "EM_X86_64": (capstone.CS_ARCH_X86, capstone.CS_MODE_64, instructions.x86),
    "EM_AARCH64": (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM, instructions.aarch64),
}


@cache
def decoder(machine: str) -> Callable[[bytes], Work | None]:
    """For the first instruction in some bytes. None is one that cannot be read."""
    architecture, mode, work_of = _MACHINES[machine]
    disassemble = capstone.Cs(architecture, mode).disasm_lite

    def decode(code: bytes) -> Work | None:
        for _, _, mnemonic, operands in disassemble(code, 0, 1):
            return work_of(mnemonic, operands)
        return None

    return decode


def work_at(path: str, addresses: Collection[int]) -> dict[int, Work | None]:
    """The instructions at these addresses of an ELF file, as far as they can be read."""
    found = {}
    with suppress(OSError, ValueError, ELFError), Path(path).open("rb") as file:
        elf: Any = ELFFile(file)
        if elf["e_machine"] not in _MACHINES:
            return {}
        decode = decoder(elf["e_machine"])
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            for segment in elf.iter_segments("PT_LOAD"):
                start, shift = segment["p_vaddr"], segment["p_offset"] - segment["p_vaddr"]
                end = start + segment["p_filesz"] * bool(segment["p_flags"] & _EXECUTABLE_SEGMENT)
                for address in (address for address in addresses if start <= address < end):
                    found[address] = decode(
                        content[address + shift : address + shift + _LONGEST_INSTRUCTION]
                    )
    return found


def code_size(path: Path) -> int:
    """The bytes of its machine code. The file's own size moves in whole pages."""
    with suppress(ELFError), path.open("rb") as file:
        elf: Any = ELFFile(file)
        return sum(s["sh_size"] for s in elf.iter_sections() if s["sh_flags"] & _EXECUTABLE_SECTION)
    return path.stat().st_size
