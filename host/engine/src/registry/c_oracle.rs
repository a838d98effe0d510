//! Wraps the table of an oracle written in C as an ordinary plugin.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::{MaybeUninit, offset_of};
use std::rc::Rc;

use serde_json::{Value, json};
use surmise_plugin_api::c;
use surmise_sdk::host::OpenPlugin;
use surmise_sdk::{Context, Description, Error, Oracle, Plugin, Result, Session};

use super::refusal::refusal;
use crate::config::Table;

/// The size of the buffer for an output or a message.
const TEXT_CAPACITY: usize = 1 << 16;

/// The size of the first version's table. Any later field is absent from a table that ends before it.
const LEAST_SIZE: usize = offset_of!(c::Oracle, accepts) + size_of::<Option<c::Accepts>>();

/// The checked content of a table.
#[derive(Clone)]
struct Functions {
    name: String,
    inputs: Option<Vec<String>>,
    flags: u32,
    create: c::Create,
    destroy: c::Destroy,
    queries: Queries,
}

#[derive(Clone, Copy)]
enum Queries {
    /// It has at least one of the two steps.
    Mealy {
        reset: c::Reset,
        step: Option<c::Step>,
        step_with: Option<c::StepWith>,
    },
    Acceptor(c::Accepts),
    Labeller(c::Label),
}

impl Queries {
    fn of(table: &c::Oracle) -> Result<Self> {
        let c::Oracle { step, step_with, .. } = *table;
        if table.inputs.is_null() {
            let whole_words = table.label.map(Self::Labeller).or(table.accepts.map(Self::Acceptor));
            return whole_words.ok_or_else(|| {
                missing("accepts").with_help("a table without `inputs` needs `accepts` or `label`")
            });
        }
        let reset = table.reset.ok_or_else(|| missing("reset"))?;
        if step.is_none() && step_with.is_none() {
            return Err(missing("step"));
        }
        Ok(Self::Mealy { reset, step, step_with })
    }
}

fn missing(field: &str) -> Error {
    refusal(format!("its table's `{field}` is NULL"))
}

/// # Safety
///
/// `table` is null, or points to what `surmise.h` describes, in a library that is never unloaded.
pub(super) unsafe fn open(table: *const c::Oracle) -> Result<OpenPlugin> {
    if table.is_null() {
        return Err(refusal("`surmise_oracle_table` returned NULL"));
    }
    // SAFETY: every version starts with these two numbers. Nothing more is read until they fit.
    let [abi, size] = unsafe { table.cast::<[u32; 2]>().read() };
    if abi != c::ABI {
        return Err(refusal(format!("it has C ABI {abi}, and this Surmise has {}", c::ABI)));
    } else if (size as usize) < LEAST_SIZE {
        return Err(refusal(format!("its table's `size` is {size}"))
            .with_help("set it to `sizeof(surmise_oracle)`"));
    }
    // Half of a pointer would be taken for a function.
    let size = size as usize - size as usize % align_of::<c::Oracle>();
    // SAFETY: the table is as long as it says, and zero is a value of every field. Its strings end with
    // a NUL, and its inputs with a null.
    let (table, [name, version, schema], inputs) = unsafe {
        let table = read_prefix(table, size);
        let text = |text: *const c_char| {
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy().into_owned())
        };
        let inputs = (!table.inputs.is_null())
            .then(|| (0..).map_while(|index| text(*table.inputs.add(index))).collect());
        (table, [table.name, table.version, table.options_schema].map(text), inputs)
    };
    let functions = Functions {
        name: name.ok_or_else(|| missing("name"))?,
        flags: table.flags,
        create: table.create.ok_or_else(|| missing("create"))?,
        destroy: table.destroy.ok_or_else(|| missing("destroy"))?,
        queries: Queries::of(&table)?,
        inputs,
    };
    let schema =
        schema.map_or(Ok(json!({ "type": "object" })), |schema| serde_json::from_str(&schema));
    let schema: Value =
        schema.map_err(|cause| refusal(format!("its `options_schema` is not JSON: {cause}")))?;
    let (name, properties) = (functions.name.clone(), schema["properties"].clone());
    let new = move |options: Table, context: &Context| {
        let options = Value::from(options);
        let identifying: Value = options
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| properties[key]["x-surmise-identity"] != false)
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        // A level down, since a new key at the top is taken for a later release's.
        let identity = json!({ "options": identifying });
        Ok(COracle { functions: functions.clone(), options, identity, context: context.clone() })
    };
    let mut plugin =
        OpenPlugin::linked(Plugin::new(&name, &version.unwrap_or_default()).oracle(&name, new))?;
    plugin.manifest.components[0].schema = schema;
    Ok(plugin)
}

/// Reads as much of a struct as both sides know, and leaves the rest zero.
///
/// # Safety
///
/// `size` bytes can be read at `source`, and zero is a value of each field past them.
unsafe fn read_prefix<T>(source: *const T, size: usize) -> T {
    let mut whole = MaybeUninit::<T>::zeroed();
    // SAFETY: neither side is passed, and the caller vouches for the rest.
    unsafe {
        source
            .cast::<u8>()
            .copy_to_nonoverlapping(whole.as_mut_ptr().cast(), size.min(size_of::<T>()));
        whole.assume_init()
    }
}

struct COracle {
    functions: Functions,
    options: Value,
    identity: Value,
    context: Context,
}

/// A session's `surmise_context`, followed by what that points to.
#[repr(C)]
struct Lent {
    visible: c::Context,
    _strings: [CString; 2],
    context: Context,
}

/// # Safety
///
/// `visible` is the pointer that `create` was given, and its session has not been destroyed.
unsafe extern "C" fn cancelled(visible: *const c::Context) -> c_int {
    // SAFETY: that pointer is to a whole `Lent`, which outlives the session.
    unsafe { &*visible.cast::<Lent>() }.context.check_cancelled().is_err().into()
}

impl Oracle for COracle {
    fn describe(&self) -> Description {
        let mut description = match &self.functions.inputs {
            Some(inputs) => Description::mealy(inputs, self.identity.clone()),
            None => Description::acceptor(self.identity.clone()),
        };
        let queries = self.functions.queries;
        description.has_labels = matches!(queries, Queries::Labeller(_));
        description.takes_arguments = matches!(queries, Queries::Mealy { step_with: Some(_), .. });
        description.deterministic = self.functions.flags & c::DETERMINISTIC != 0;
        description.copies = (self.functions.flags & c::MANY_COPIES == 0).then_some(1);
        description
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        let options = CString::new(self.options.to_string()).map_err(Error::failed)?;
        let folder = self.context.folder().into_os_string().into_encoded_bytes();
        let folder = CString::new(folder).map_err(Error::failed)?;
        let visible = c::Context {
            size: size_of::<c::Context>() as u32,
            worker: worker as u32,
            options: options.as_ptr(),
            folder: folder.as_ptr(),
            cancelled,
        };
        let lent =
            Rc::new(Lent { visible, _strings: [options, folder], context: self.context.clone() });
        let mut text = Text {
            buffer: vec![0; TEXT_CAPACITY],
            oracle: self.functions.name.clone(),
            context: self.context.clone(),
        };
        let mut state = std::ptr::null_mut();
        // SAFETY: the arguments are as `surmise.h` describes them.
        text.lend(|text| unsafe {
            (self.functions.create)(Rc::as_ptr(&lent).cast(), &raw mut state, text, TEXT_CAPACITY)
        })?;
        let Functions { queries, destroy, .. } = self.functions;
        Ok(Box::new(CSession { state, queries, destroy, text, _lent: lent }))
    }
}

/// The buffer for outputs and messages.
struct Text {
    buffer: Vec<u8>,
    oracle: String,
    context: Context,
}

impl Text {
    fn lend(&mut self, call: impl FnOnce(*mut c_char) -> c_int) -> Result<String> {
        self.buffer[0] = 0;
        let status = call(self.buffer.as_mut_ptr().cast());
        if status != c::OK {
            self.context.check_cancelled()?;
        }
        let fault = |cause: &str| format!("oracle `{}`: {cause}", self.oracle);
        let text = CStr::from_bytes_until_nul(&self.buffer[..TEXT_CAPACITY - 1])
            .map_err(|_| Error::failed(fault("its text fills the whole buffer")))?;
        let message = || {
            if text.is_empty() {
                fault(&format!("it returned {status}"))
            } else {
                fault(&text.to_string_lossy())
            }
        };
        match status {
            c::OK => text
                .to_str()
                .map(Into::into)
                .map_err(|_| Error::failed(fault("its output is not UTF-8"))),
            c::LOST => Err(Error::lost(message())),
            _ => Err(Error::failed(message())),
        }
    }
}

struct CSession {
    state: *mut c_void,
    queries: Queries,
    destroy: c::Destroy,
    text: Text,
    /// Not a `Box`, which may not move while C holds a pointer into it.
    _lent: Rc<Lent>,
}

// SAFETY: `surmise.h` tells authors that a session may move between threads, and the `Rc` has no clones.
unsafe impl Send for CSession {}

fn wrong_machine() -> Error {
    Error::failed("the C oracle was asked as another kind of machine")
}

/// The word as `surmise.h` describes it, and a NUL.
fn terminated(word: &Value) -> String {
    word.as_str().map_or_else(|| word.to_string(), Into::into) + "\0"
}

// SAFETY, for each call below: `state` came from `create`, and the arguments are as `surmise.h` describes them.
impl Session for CSession {
    fn reset(&mut self) -> Result<()> {
        let Queries::Mealy { reset, .. } = self.queries else { return Err(wrong_machine()) };
        self.text.lend(|text| unsafe { reset(self.state, text, TEXT_CAPACITY) }).map(drop)
    }

    fn step(&mut self, input: &str) -> Result<String> {
        let Queries::Mealy { step: Some(step), .. } = self.queries else {
            return self.step_with(input, &json!({}));
        };
        let input = CString::new(input).map_err(Error::failed)?;
        self.text.lend(|text| unsafe { step(self.state, input.as_ptr(), text, TEXT_CAPACITY) })
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        let Queries::Mealy { step_with: Some(step_with), .. } = self.queries else {
            return Err(wrong_machine());
        };
        let input = CString::new(input).map_err(Error::failed)?;
        let arguments = CString::new(arguments.to_string()).map_err(Error::failed)?;
        self.text.lend(|text| unsafe {
            step_with(self.state, input.as_ptr(), arguments.as_ptr(), text, TEXT_CAPACITY)
        })
    }

    fn accepts(&mut self, word: &Value) -> Result<bool> {
        let Queries::Acceptor(accepts) = self.queries else { return Err(wrong_machine()) };
        let word = terminated(word);
        let mut accepted = 0;
        self.text.lend(|text| unsafe {
            accepts(
                self.state,
                word.as_ptr().cast(),
                word.len() - 1,
                &raw mut accepted,
                text,
                TEXT_CAPACITY,
            )
        })?;
        Ok(accepted != 0)
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        let Queries::Labeller(label) = self.queries else { return Err(wrong_machine()) };
        let word = terminated(word);
        self.text.lend(|text| unsafe {
            label(self.state, word.as_ptr().cast(), word.len() - 1, text, TEXT_CAPACITY)
        })
    }
}

impl Drop for CSession {
    fn drop(&mut self) {
        // SAFETY: `state` came from `create`, and is not used again.
        unsafe { (self.destroy)(self.state) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_read_as_far_as_both_sides_know_it() {
        let theirs = [1_u64, 2, 3, 4];
        let read = |fields: usize| {
            // SAFETY: `theirs` has at least this many numbers.
            unsafe { read_prefix::<[u64; 3]>(theirs.as_ptr().cast(), 8 * fields) }
        };
        assert_eq!([read(2), read(3), read(4)], [[1, 2, 0], [1, 2, 3], [1, 2, 3]]);
    }
}
