//! Removes the names of a program's functions, and its debug information. A linker puts those after
//! everything that is loaded, so nothing else has to move.

/// Strips a 64-bit Linux or Windows program. Any other is left as it is.
pub(super) fn strip(program: &mut Vec<u8>) {
    if program.starts_with(b"\x7fELF\x02\x01") {
        _ = strip_elf(program);
    } else if let Some(at) = symbol_offset_at(program)
        && let Some(start @ 1..) = number::<4>(program, at)
    {
        // The offset is followed by the number of symbols.
        program[at..][..8].fill(0);
        program.truncate(start);
    }
}

/// Adds `growth` to the offset of a Windows program's symbols, if it has any.
pub(super) fn move_symbols(program: &mut [u8], growth: usize) {
    if let Some(at) = symbol_offset_at(program)
        && let Some(start @ 1..) = number::<4>(program, at)
    {
        program[at..][..4].copy_from_slice(&((start + growth) as u32).to_le_bytes());
    }
}

/// Where a Windows program's header holds the offset of its symbols.
fn symbol_offset_at(program: &[u8]) -> Option<usize> {
    const E_LFANEW: usize = 0x3c;
    const POINTER_TO_SYMBOL_TABLE: usize = 12;
    let header = number::<4>(program, E_LFANEW).filter(|_| program.starts_with(b"MZ"))?;
    Some(header + POINTER_TO_SYMBOL_TABLE)
}

/// Drops the sections that aren't loaded, except for the one that holds the sections' names.
fn strip_elf(program: &mut Vec<u8>) -> Option<()> {
    // The offsets of fields in the file's header and in a section's, as the ELF format names them.
    const E_SHOFF: usize = 0x28;
    const E_SHNUM: usize = 0x3c;
    const E_SHSTRNDX: usize = 0x3e;
    const SH_TYPE: usize = 4;
    const SH_FLAGS: usize = 8;
    const SH_OFFSET: usize = 24;
    const SH_SIZE: usize = 32;
    const SECTION_BYTES: usize = 64;
    const SHF_ALLOC: usize = 2;
    const SHT_NOBITS: usize = 8;

    let (start, count) = (number::<8>(program, E_SHOFF)?, number::<2>(program, E_SHNUM)?);
    let mut table = program.get(start..)?.get(..count * SECTION_BYTES)?.to_vec();
    let (names_index, mut names, mut end) = (number::<2>(program, E_SHSTRNDX)?, Vec::new(), 0);
    for (index, section) in table.chunks_mut(SECTION_BYTES).enumerate() {
        let (offset, size) = (number::<8>(section, SH_OFFSET)?, number::<8>(section, SH_SIZE)?);
        if index == names_index {
            names = program.get(offset..)?.get(..size)?.to_vec();
        } else if number::<8>(section, SH_FLAGS)? & SHF_ALLOC == 0 {
            section.fill(0);
        } else if number::<4>(section, SH_TYPE)? != SHT_NOBITS {
            end = end.max(offset.checked_add(size)?);
        }
    }
    let names_offset = table.get_mut(names_index * SECTION_BYTES + SH_OFFSET..)?;
    names_offset[..8].copy_from_slice(&(end as u64).to_le_bytes());

    program.truncate(end);
    program.extend(names);
    let start = program.len().next_multiple_of(8);
    program.resize(start, 0);
    program.extend(table);
    program[E_SHOFF..][..8].copy_from_slice(&(start as u64).to_le_bytes());
    Some(())
}

/// Reads a little-endian number of `N` bytes.
fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let digits = bytes.get(at..)?.first_chunk::<N>()?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | usize::from(digit)))
}
