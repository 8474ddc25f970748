//! One URL a line.

use super::Format;
use crate::input::Packer;
use crate::input::error::ReadError;
use crate::input::marks::each_line;

pub(super) struct List;

impl Format for List {
    fn read(&self, block: &[u8], packer: &mut Packer) -> Result<(), ReadError> {
        if packer.options.base.is_none() && packer.options.domain.is_empty() {
            packer.list(block);
            return Ok(());
        }
        each_line(block, [b'\n'; 2], |line| {
            let url = line.line().trim_ascii();
            if !url.is_empty() {
                packer.push(block, url, packer.row(line.start..line.end()));
            }
            packer.lines += 1;
            Ok(())
        })
    }
}
