//! The records of a zip, under the names and section numbers of PKWARE's APPNOTE.TXT.
//!
//! They are ours, and not the `zip` crate's, because entries are deflated in parallel chunks and streamed. Times and
//! systems are fixed, so that one export always results in one file.

use crate::problem::{Code, Problem};

/// 4.4.3: the versions of the specification that brought deflate and zip64.
const VERSION_DEFLATE: u16 = 20;
const VERSION_ZIP64: u16 = 45;
/// 4.4.2: Unix in the upper byte, so that the external attributes hold a mode.
const VERSION_MADE_BY: u16 = 3 << 8 | VERSION_ZIP64;
/// 4.4.4: general purpose bits 3 and 11.
const FLAG_DATA_DESCRIPTOR: u16 = 1 << 3;
const FLAG_UTF_8: u16 = 1 << 11;
/// 4.4.6: 1 January 1980, the first day that a zip can hold.
const DOS_EPOCH: u16 = 1 << 5 | 1;
/// 4.4.1.4: a field of four bytes that holds this defers to a zip64 record.
const ZIP64_MARKER: u64 = u32::MAX as u64;

/// 4.4.5
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CompressionMethod {
    Stored = 0,
    Deflated = 8,
}

/// Declares a record's fixed fields in the order that they are stored, little-endian, after its signature.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident = $signature:literal { $($field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        struct $name { $($field: $type,)* }

        impl $name {
            fn to_bytes(&self) -> Vec<u8> {
                [&$signature[..], $(&self.$field.to_le_bytes()),*].concat()
            }
        }
    )*};
}

records! {
    /// What 4.3.7, the local file header, and 4.3.12, the central directory header, have in common.
    struct FileHeader = b"" {
        version_needed_to_extract: u16,
        general_purpose_bit_flag: u16,
        compression_method: u16,
        last_mod_file_time: u16,
        last_mod_file_date: u16,
        crc_32: u32,
        compressed_size: u32,
        uncompressed_size: u32,
        file_name_length: u16,
        extra_field_length: u16,
    }

    /// What follows that in 4.3.12.
    struct CentralDirectoryFields = b"" {
        file_comment_length: u16,
        disk_number_start: u16,
        internal_file_attributes: u16,
        external_file_attributes: u32,
        relative_offset_of_local_header: u32,
    }

    /// 4.3.14
    struct Zip64EndOfCentralDirectory = b"PK\x06\x06" {
        size_of_record: u64,
        version_made_by: u16,
        version_needed_to_extract: u16,
        number_of_this_disk: u32,
        disk_with_central_directory: u32,
        entries_on_this_disk: u64,
        total_entries: u64,
        size_of_central_directory: u64,
        offset_of_central_directory: u64,
    }

    /// 4.3.15
    struct Zip64EndOfCentralDirectoryLocator = b"PK\x06\x07" {
        disk_with_zip64_end: u32,
        relative_offset_of_zip64_end: u64,
        total_number_of_disks: u32,
    }

    /// 4.3.16
    struct EndOfCentralDirectory = b"PK\x05\x06" {
        number_of_this_disk: u16,
        disk_with_central_directory: u16,
        entries_on_this_disk: u16,
        total_entries: u16,
        size_of_central_directory: u32,
        offset_of_central_directory: u32,
        comment_length: u16,
    }
}

fn saturate(value: u64) -> u32 {
    value.min(ZIP64_MARKER) as u32
}

/// 4.5.3, the zip64 extended information extra field. It is left out if there are no `values`.
fn zip64_extra_field(values: &[u64]) -> Vec<u8> {
    const HEADER_ID: u16 = 1;
    if values.is_empty() {
        return Vec::new();
    }
    let mut field = [HEADER_ID.to_le_bytes(), (size_of_val(values) as u16).to_le_bytes()].concat();
    field.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    field
}

/// One file of a zip. Call [`update`](Self::update) with all its content before writing the record that holds its CRC.
pub(super) struct ZipEntry<'a> {
    pub file_name: &'a str,
    pub local_header_offset: u64,
    pub compression_method: CompressionMethod,
    /// Whether its local header is written before all its content is known.
    pub has_data_descriptor: bool,
    pub is_executable: bool,
    pub uncompressed_size: u64,
    pub compressed_size: u64,
    pub crc_32: u32,
}

impl ZipEntry<'_> {
    /// Counts the next content, which takes `compressed_size` bytes in the zip.
    pub fn update(&mut self, content: &[u8], compressed_size: u64) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.crc_32);
        crc.update(content);
        self.crc_32 = crc.finalize();
        self.compressed_size += compressed_size;
    }

    /// It depends on the uncompressed size alone, with room for deflate to make the file larger.
    fn has_zip64_sizes(&self) -> bool {
        self.uncompressed_size + self.uncompressed_size / 8 >= ZIP64_MARKER
    }

    fn has_zip64_offset(&self) -> bool {
        self.local_header_offset >= ZIP64_MARKER
    }

    fn file_header(&self, extra_field: &[u8]) -> FileHeader {
        let is_zip64 = self.has_zip64_sizes() || self.has_zip64_offset();
        let size_field = |size| saturate(if self.has_zip64_sizes() { ZIP64_MARKER } else { size });
        FileHeader {
            version_needed_to_extract: if is_zip64 { VERSION_ZIP64 } else { VERSION_DEFLATE },
            general_purpose_bit_flag: FLAG_UTF_8
                | if self.has_data_descriptor { FLAG_DATA_DESCRIPTOR } else { 0 },
            compression_method: self.compression_method as u16,
            last_mod_file_time: 0,
            last_mod_file_date: DOS_EPOCH,
            crc_32: self.crc_32,
            compressed_size: size_field(self.compressed_size),
            uncompressed_size: size_field(self.uncompressed_size),
            file_name_length: self.file_name.len() as u16,
            extra_field_length: extra_field.len() as u16,
        }
    }

    /// 4.3.7
    pub fn local_file_header(&self) -> Result<Vec<u8>, Problem> {
        if self.file_name.len() > usize::from(u16::MAX) {
            let problem = Problem::error(Code::Unsupported, "the path is too long for a zip", "Shorten it.");
            return Err(problem.in_file(self.file_name));
        }
        let extra_field = zip64_extra_field(if self.has_zip64_sizes() { &[0, 0] } else { &[] });
        let mut header = self.file_header(&extra_field);
        if self.has_data_descriptor {
            header.crc_32 = 0;
            if !self.has_zip64_sizes() {
                (header.compressed_size, header.uncompressed_size) = (0, 0);
            }
        }
        Ok([b"PK\x03\x04", &header.to_bytes()[..], self.file_name.as_bytes(), &extra_field].concat())
    }

    /// 4.3.9
    pub fn data_descriptor(&self) -> Vec<u8> {
        let width = if self.has_zip64_sizes() { 8 } else { 4 };
        let (compressed, uncompressed) =
            (self.compressed_size.to_le_bytes(), self.uncompressed_size.to_le_bytes());
        [b"PK\x07\x08", &self.crc_32.to_le_bytes(), &compressed[..width], &uncompressed[..width]].concat()
    }

    /// 4.3.12
    fn central_directory_header(&self) -> Vec<u8> {
        let mut zip64_values = Vec::new();
        if self.has_zip64_sizes() {
            zip64_values.extend([self.uncompressed_size, self.compressed_size]);
        }
        if self.has_zip64_offset() {
            zip64_values.push(self.local_header_offset);
        }
        let extra_field = zip64_extra_field(&zip64_values);
        let unix_mode: u32 = if self.is_executable { 0o100_755 } else { 0o100_644 };
        let fields = CentralDirectoryFields {
            external_file_attributes: unix_mode << 16,
            relative_offset_of_local_header: saturate(self.local_header_offset),
            ..Default::default()
        };
        [
            b"PK\x01\x02",
            &VERSION_MADE_BY.to_le_bytes()[..],
            &self.file_header(&extra_field).to_bytes(),
            &fields.to_bytes(),
            self.file_name.as_bytes(),
            &extra_field,
        ]
        .concat()
    }
}

/// The central directory, which starts at `offset`, and the records that end the zip.
pub(super) fn central_directory(entries: &[ZipEntry<'_>], offset: u64) -> Vec<u8> {
    let mut bytes: Vec<_> = entries.iter().flat_map(ZipEntry::central_directory_header).collect();
    let (count, size) = (entries.len() as u64, bytes.len() as u64);
    if count >= u16::MAX.into() || size >= ZIP64_MARKER || offset >= ZIP64_MARKER {
        let end = Zip64EndOfCentralDirectory {
            size_of_record: 44,
            version_made_by: VERSION_MADE_BY,
            version_needed_to_extract: VERSION_ZIP64,
            entries_on_this_disk: count,
            total_entries: count,
            size_of_central_directory: size,
            offset_of_central_directory: offset,
            ..Default::default()
        };
        let locator = Zip64EndOfCentralDirectoryLocator {
            disk_with_zip64_end: 0,
            relative_offset_of_zip64_end: offset + size,
            total_number_of_disks: 1,
        };
        bytes.extend([end.to_bytes(), locator.to_bytes()].concat());
    }
    let count = u16::try_from(count).unwrap_or(u16::MAX);
    let end = EndOfCentralDirectory {
        entries_on_this_disk: count,
        total_entries: count,
        size_of_central_directory: saturate(size),
        offset_of_central_directory: saturate(offset),
        ..Default::default()
    };
    bytes.extend(end.to_bytes());
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hex(bytes: &[u8]) -> String {
        bytes.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Too large to write in a test, so the records are compared with bytes laid out from the specification.
    #[test]
    fn an_entry_past_4_gib_defers_to_zip64_fields() {
        let entry = ZipEntry {
            file_name: "a",
            local_header_offset: 6 << 32,
            compression_method: CompressionMethod::Deflated,
            has_data_descriptor: true,
            is_executable: false,
            uncompressed_size: 5 << 32,
            compressed_size: 9,
            crc_32: 0x0403_0201,
        };
        let check =
            |bytes: Vec<u8>, expected: &str| assert_eq!(hex(&bytes), expected.replace([' ', '\n'], ""));
        check(
            entry.local_file_header().unwrap(),
            "504b0304 2d00 0808 0800 0000 2100 00000000 ffffffff ffffffff 0100 1400 61
             0100 1000 0000000000000000 0000000000000000",
        );
        check(entry.data_descriptor(), "504b0708 01020304 0900000000000000 0000000005000000");
        check(
            central_directory(&[entry], 7 << 32),
            "504b0102 2d03 2d00 0808 0800 0000 2100 01020304 ffffffff ffffffff 0100 1c00 0000 0000 0000 0000a481
             ffffffff 61 0100 1800 0000000005000000 0900000000000000 0000000006000000
             504b0606 2c00000000000000 2d03 2d00 00000000 00000000 0100000000000000 0100000000000000
             4b00000000000000 0000000007000000
             504b0607 00000000 4b00000007000000 01000000
             504b0506 0000 0000 0100 0100 4b000000 ffffffff 0000",
        );
    }
}
