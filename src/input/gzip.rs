//! gzip files, whose members several threads can unpack at once.
//!
//! Only unpacking a member shows where the next one starts. So one thread reads the file in order, and
//! threads with nothing else to do work ahead on a guess. Each takes a *stretch* of the file, and unpacks the
//! members in it from the first place that looks like the start of one. The reader takes that text only
//! if it arrives at the very same place between two members. A wrong guess costs time, and changes nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use sirocco::Format;
use sirocco::inflate::Reader;

use super::mapped::shrunk;

/// The bytes of the file in a stretch, which make about a block of text. Tests need many stretches.
const STRETCH: u64 = if cfg!(test) { 1 << 9 } else { 1 << 18 };
/// These bound the memory: the stretches that may wait for the reader, and the text of each.
const MOST_AHEAD: usize = 16;
const MOST_TEXT: u64 = 32 * STRETCH;
/// A file that is stored in a member can show many false starts.
const MOST_GUESSES: usize = 8;
/// How a member starts: gzip's mark, and the method DEFLATE.
const MAGIC: &[u8] = b"\x1f\x8b\x08";

/// What the members are read from.
pub(super) trait Packed: BufRead {
    /// Called between two members. If the next ones are already unpacked, it skips them and gives their text.
    fn take_unpacked(&mut self) -> Option<Vec<u8>> {
        None
    }
}

impl Packed for BufReader<super::codec::Stream> {}

/// The text of every member in turn. It passes over the zeros with which tapes and disks pad a file.
pub(super) struct Members<P>(Option<Part<P>>);

/// What is being read.
enum Part<P> {
    Member(Reader<P>),
    /// The text of members that another thread has unpacked, and the file after them.
    Unpacked(Cursor<Vec<u8>>, P),
}

impl<P: Packed> Members<P> {
    pub fn new(packed: P) -> Members<P> {
        Members(Some(Part::Member(Reader::new(Format::Gzip, packed))))
    }
}

impl<P: Packed> Read for Members<P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = match &mut self.0 {
                Some(Part::Member(member)) => member.read(buffer)?,
                Some(Part::Unpacked(text, _)) => text.read(buffer)?,
                None => 0,
            };
            let mut packed = match self.0.take_if(|_| count == 0 && !buffer.is_empty()) {
                Some(Part::Member(member)) => member.into_inner(),
                Some(Part::Unpacked(_, packed)) => packed,
                None => return Ok(count),
            };
            if skip_zeros(&mut packed)? {
                self.0 = Some(match packed.take_unpacked() {
                    Some(text) => Part::Unpacked(Cursor::new(text), packed),
                    None => Part::Member(Reader::new(Format::Gzip, packed)),
                });
            }
        }
    }
}

/// Whether anything follows the zeros.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}

/// A gzip file that the reader shares with the threads that work ahead.
pub(crate) struct SharedGzip {
    file: Mutex<File>,
    /// Its size when it was listed.
    size: u64,
    stretches: Mutex<Stretches>,
}

#[derive(Default)]
struct Stretches {
    /// The number of the first that nobody has begun; `None` until the file has shown a second member.
    free: Option<u64>,
    /// Those that were begun ahead, by their number.
    begun: BTreeMap<u64, Arc<OnceLock<Unpacked>>>,
}

/// Some whole members: their place in the file, and their text.
#[derive(Default)]
struct Unpacked {
    place: Range<u64>,
    text: Mutex<Vec<u8>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedGzip {
    pub(super) fn new(file: File, size: u64) -> Arc<SharedGzip> {
        Arc::new(SharedGzip { file: Mutex::new(file), size, stretches: Mutex::default() })
    }

    /// The file from an offset on. The bytes that are read or skipped are added to `consumed`.
    pub(super) fn read_from(
        self: &Arc<Self>,
        offset: u64,
        consumed: Arc<AtomicU64>,
    ) -> BufReader<View> {
        BufReader::with_capacity(1 << 16, View { shared: self.clone(), offset, consumed })
    }

    /// Some work that would help the reader, if there is any.
    pub fn claim(self: &Arc<Self>) -> Option<impl FnOnce() + use<>> {
        let mut stretches = lock(&self.stretches);
        let number = stretches.free.filter(|number| number * STRETCH < self.size)?;
        if stretches.begun.len() >= MOST_AHEAD {
            return None;
        }
        stretches.free = Some(number + 1);
        let slot = stretches.begun.entry(number).or_default().clone();
        let shared = self.clone();
        Some(move || _ = slot.get_or_init(|| shared.unpack(number)))
    }

    /// The members that seem to start in a stretch. Any fault is left for the reader to meet and report.
    fn unpack(self: &Arc<Self>, number: u64) -> Unpacked {
        let stretch = number * STRETCH..self.size.min((number + 1) * STRETCH);
        let mut bytes = Vec::with_capacity(STRETCH as usize);
        let _ = self.read_from(stretch.start, Arc::default()).take(STRETCH).read_to_end(&mut bytes);
        let guesses = memchr::memmem::find_iter(&bytes, MAGIC).take(MOST_GUESSES);
        for start in guesses.map(|at| stretch.start + at as u64) {
            let mut packed = self.read_from(start, Arc::default());
            let mut text = Vec::new();
            let mut place = start..start;
            while place.end < stretch.end {
                let whole = text.len();
                let mut member =
                    Reader::new(Format::Gzip, &mut packed).take(MOST_TEXT - whole as u64);
                if member.read_to_end(&mut text).is_err() || member.limit() == 0 {
                    text.truncate(whole);
                    break;
                }
                place.end = position(&packed);
            }
            if !place.is_empty() {
                return Unpacked { place, text: Mutex::new(text) };
            }
        }
        Unpacked::default()
    }
}

/// One thread's place in a shared file.
pub(super) struct View {
    shared: Arc<SharedGzip>,
    offset: u64,
    consumed: Arc<AtomicU64>,
}

impl View {
    fn advance(&mut self, bytes: u64) {
        self.offset += bytes;
        self.consumed.fetch_add(bytes, Relaxed);
    }
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.shared.size - self.offset).min(buffer.len() as u64) as usize;
        let mut file = lock(&self.shared.file);
        file.seek(SeekFrom::Start(self.offset))?;
        let count = file.read(&mut buffer[..wanted])?;
        drop(file);
        if count == 0 && wanted > 0 {
            return Err(shrunk());
        }
        self.advance(count as u64);
        Ok(count)
    }
}

fn position(packed: &BufReader<View>) -> u64 {
    packed.get_ref().offset - packed.buffer().len() as u64
}

impl Packed for BufReader<View> {
    fn take_unpacked(&mut self) -> Option<Vec<u8>> {
        let here = position(self);
        let number = here / STRETCH;
        let shared = self.get_ref().shared.clone();
        let mut stretches = lock(&shared.stretches);
        stretches.free = stretches.free.max(Some(number + 1));
        stretches.begun = stretches.begun.split_off(&number);
        let slot = stretches.begun.remove(&number)?;
        drop(stretches);
        // This waits for the thread that is at work on it.
        let Unpacked { place, text } = slot.get_or_init(|| shared.unpack(number));
        if place.start != here {
            return None;
        }
        let buffered = (place.end - here).min(self.buffer().len() as u64);
        self.consume(buffered as usize);
        self.get_mut().advance(place.end - here - buffered);
        Some(std::mem::take(&mut lock(text)))
    }
}

#[test]
fn work_done_ahead_changes_no_byte_and_hides_no_damage() {
    use std::io::Write;

    use sirocco::deflate::Level;

    for seed in 0..40 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut packed = Vec::new();
        let mut expected = Vec::new();
        for _ in 0..60 {
            let len = if rng.u8(..20) == 0 { 30_000 } else { rng.usize(..900) };
            let mut text = Vec::from_iter((0..len).map(|_| rng.alphanumeric() as u8));
            let mut level = flate2::Compression::fast();
            if rng.u8(..4) == 0 {
                // A whole member inside a stored one is the most tempting of false starts.
                text = [&text, &sirocco::compress(Format::Gzip, Level::DEFAULT, b"x")[..]].concat();
                level = flate2::Compression::none();
            }
            let mut encoder = flate2::write::GzEncoder::new(&mut packed, level);
            encoder.write_all(&text).and_then(|()| encoder.finish()).unwrap();
            expected.extend(text);
            packed.extend(vec![0; rng.usize(..30) / 28]);
        }
        let is_cut = seed % 4 == 0;
        packed.truncate(packed.len() - if is_cut { 3 } else { 0 });
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&packed).unwrap();
        let shared = SharedGzip::new(file, packed.len() as u64);
        let consumed = Arc::<AtomicU64>::default();
        let mut members = Members::new(shared.read_from(0, consumed.clone()));
        let mut text = Vec::new();
        let mut taken = 0;
        let ending = loop {
            (0..rng.usize(..4)).filter_map(|_| shared.claim()).for_each(|work| work());
            taken += usize::from(matches!(members.0, Some(Part::Unpacked(..))));
            match members.by_ref().take(300).read_to_end(&mut text) {
                Ok(1..) => {}
                ending => break ending,
            }
        };
        assert_eq!(ending.is_err(), is_cut, "seed {seed}");
        assert!(expected.starts_with(&text) && (is_cut || text == expected), "seed {seed}");
        assert!(taken > 0 && consumed.load(Relaxed) == packed.len() as u64, "seed {seed}");
    }
}
