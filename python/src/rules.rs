//! A compiled rule set, as Python holds it.

use std::io::Write;
use std::path::{Path, PathBuf};

use crawlsieve::{
    AuditOptions, Change, CheckGate, Column, DiffOptions, Error, Facts, OutputFile, PlanOptions,
    RowFormat, RuleId, RuleOptions, ScanOptions, Sieve, Verdict,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::run::Run;
use crate::scan::Scan;
use crate::{arrow, from_json, named, raised, to_json, written};

type Fact = Option<PyBackedStr>;
type GivenFacts = (Fact, Fact, Fact, Fact, Fact, Fact);

#[pyclass(frozen)]
pub struct Rules(Sieve);

impl Rules {
    /// Writes the bytes that `make` gives as a copy of the rule file, and returns what else it gives.
    fn write_copy<T>(
        &self,
        output: &Path,
        make: impl FnOnce() -> crawlsieve::Result<(Vec<u8>, T)>,
    ) -> PyResult<T> {
        let write = || {
            let files = self.0.rules().files();
            OutputFile::check_apart(output, files)?;
            let mut file = OutputFile::create_copy(output, &files[0])?;
            let (bytes, result) = make()?;
            file.write_all(&bytes).map_err(Error::Output)?;
            file.commit()?;
            Ok(result)
        };
        write().map_err(raised)
    }
}

#[pymethods]
impl Rules {
    #[new]
    fn new(py: Python, path: PathBuf, options: &str) -> PyResult<Rules> {
        let options: RuleOptions = from_json(options)?;
        let sieve = py.detach(|| crawlsieve::Rules::load(path, &options).map(Sieve::new));
        sieve.map(Rules).map_err(raised)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.rules().files().to_vec()
    }

    fn fingerprint(&self) -> &str {
        &self.0.book().fingerprint
    }

    fn book(&self) -> PyResult<String> {
        to_json(self.0.book())
    }

    /// The verdict, the rule and the cause. It keeps the GIL, since releasing that would take longer.
    fn decide(&self, url: &str, given: GivenFacts) -> Option<(&str, Option<RuleId>, &str)> {
        let (hop_path, referrer, seed, content_type, annotations, content_source) = given;
        let mut facts = Facts::default();
        facts.hop_path = hop_path.as_deref().map(str::as_bytes);
        facts.referrer = referrer.as_deref().map(str::as_bytes);
        facts.seed = seed.as_deref().map(str::as_bytes);
        facts.content_type = content_type.as_deref().map(str::as_bytes);
        facts.annotations = annotations.as_deref().map(str::as_bytes);
        facts.content_source = content_source.as_deref().map(str::as_bytes);
        let decision = self.0.decide_with(url, facts)?;
        Some((decision.verdict.name(), decision.rule, decision.cause.name()))
    }

    fn explain(
        &self,
        py: Python,
        url: String,
        logs: Vec<PathBuf>,
        format: &str,
    ) -> PyResult<String> {
        let explain = || match logs.is_empty() {
            true => Ok(vec![self.0.explain(&url)?]),
            false => self.0.explain_logged(&[url], &logs, &ScanOptions::default()),
        };
        py.detach(|| written(&explain().map_err(raised)?[..], format))
    }

    fn added_seeds(&self, py: Python, logs: Vec<PathBuf>) -> PyResult<Vec<String>> {
        py.detach(|| self.0.added_seeds(&logs, &ScanOptions::default())).map_err(raised)
    }

    fn check(&self, py: Python, format: &str, fail_on: &str) -> PyResult<String> {
        let gates: Vec<CheckGate> = from_json(fail_on)?;
        py.detach(|| written(&self.0.check().fail_on(&gates), format))
    }

    fn prune(&self, py: Python, output: PathBuf) -> PyResult<Vec<RuleId>> {
        py.detach(|| self.write_copy(&output, || self.0.prune(&self.0.check())))
    }

    fn fix(&self, py: Python, output: PathBuf) -> PyResult<String> {
        let fixed = || self.0.fix(&output).map(|mut fix| (std::mem::take(&mut fix.bytes), fix));
        to_json(&py.detach(|| self.write_copy(&output, fixed))?)
    }

    fn script(&self, py: Python, new: &Rules) -> PyResult<String> {
        let script = py.detach(|| Change::new(self.0.rules(), new.0.rules()).script());
        Ok(script.map_err(raised)?.text)
    }

    fn classify(&self, py: Python, urls: PyChunkedArray) -> PyResult<PyTable> {
        py.detach(|| arrow::classify(&mut self.0.classifier(), urls.chunks()))
    }

    fn classify_logs(
        &self,
        py: Python,
        scan: &str,
        output: PathBuf,
        format: &str,
        only: &str,
        columns: &str,
    ) -> PyResult<String> {
        let scan: Scan = from_json(scan)?;
        let format: RowFormat = named(format)?;
        let only: Vec<Verdict> = from_json(only)?;
        let columns: Option<Vec<Column>> =
            if columns == r#""all""# { Some(Column::ALL.to_vec()) } else { from_json(columns)? };
        let inputs = [self.0.rules().files(), &scan.paths].concat();
        OutputFile::check_apart(&output, &inputs).map_err(raised)?;
        let mut file = OutputFile::create(&output).map_err(raised)?;
        let accounts = scan.run(py, None, |_, options| {
            let options = ScanOptions { identify: false, ..options };
            match &columns {
                Some(columns) => self.0.classify_columns(
                    &scan.paths,
                    columns,
                    format,
                    &only,
                    &options,
                    &mut file,
                ),
                None => self.0.classify(&scan.paths, format, &only, &options, &mut file),
            }
        })?;
        file.commit().map_err(raised)?;
        to_json(&accounts)
    }

    fn audit(
        &self,
        py: Python,
        scan: &str,
        urls: Option<PyChunkedArray>,
        audit: &str,
    ) -> PyResult<Run> {
        let audit: AuditOptions = from_json(audit)?;
        from_json::<Scan>(scan)?
            .run(py, urls, |logs, options| self.0.audit(logs, &audit, &options))
            .map(Run)
    }

    fn plan(
        &self,
        py: Python,
        scan: &str,
        urls: Option<PyChunkedArray>,
        plan: &str,
    ) -> PyResult<Run> {
        let plan: PlanOptions = from_json(plan)?;
        from_json::<Scan>(scan)?
            .run(py, urls, |logs, options| self.0.plan(logs, &plan, &options))
            .map(Run)
    }

    fn traps(
        &self,
        py: Python,
        scan: &str,
        urls: Option<PyChunkedArray>,
        format: &str,
    ) -> PyResult<String> {
        let traps = from_json::<Scan>(scan)?.run(py, urls, |logs, options| {
            self.0.traps(logs, &ScanOptions { identify: false, ..options })
        })?;
        written(&traps, format)
    }

    fn diff(
        &self,
        py: Python,
        new: &Rules,
        scan: &str,
        urls: Option<PyChunkedArray>,
        diff: &str,
    ) -> PyResult<Run> {
        let diff: DiffOptions = from_json(diff)?;
        let run = from_json::<Scan>(scan)?.run(py, urls, |logs, options| {
            Change::new(self.0.rules(), new.0.rules()).diff(logs, &diff, &options)
        });
        run.map(Run)
    }
}
