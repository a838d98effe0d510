//! The Rust view of `include/surmise.h`, which documents these types.

use std::ffi::{c_char, c_int, c_void};

pub const ABI: u32 = 1;
pub const ENTRY_NAME: &str = "surmise_oracle_table";

pub const OK: c_int = 0;
pub const LOST: c_int = 2;
pub const DETERMINISTIC: u32 = 1;
pub const MANY_COPIES: u32 = 2;

pub type Entry = unsafe extern "C" fn() -> *const Oracle;
pub type Create =
    unsafe extern "C" fn(*const Context, *mut *mut c_void, *mut c_char, usize) -> c_int;
pub type Destroy = unsafe extern "C" fn(*mut c_void);
pub type Reset = unsafe extern "C" fn(*mut c_void, *mut c_char, usize) -> c_int;
pub type Step = unsafe extern "C" fn(*mut c_void, *const c_char, *mut c_char, usize) -> c_int;
pub type Accepts = unsafe extern "C" fn(
    *mut c_void,
    *const c_char,
    usize,
    *mut c_int,
    *mut c_char,
    usize,
) -> c_int;
pub type StepWith =
    unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char, *mut c_char, usize) -> c_int;
pub type Label =
    unsafe extern "C" fn(*mut c_void, *const c_char, usize, *mut c_char, usize) -> c_int;

/// Fields are only ever appended, and `size` says how many the host has.
#[repr(C)]
pub struct Context {
    pub size: u32,
    pub worker: u32,
    pub options: *const c_char,
    pub folder: *const c_char,
    pub cancelled: unsafe extern "C" fn(*const Context) -> c_int,
}

/// Fields are only ever appended, and `size` says how many a library has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Oracle {
    pub abi: u32,
    pub size: u32,
    pub name: *const c_char,
    pub version: *const c_char,
    pub options_schema: *const c_char,
    pub inputs: *const *const c_char,
    pub flags: u32,
    pub create: Option<Create>,
    pub destroy: Option<Destroy>,
    pub reset: Option<Reset>,
    pub step: Option<Step>,
    pub accepts: Option<Accepts>,
    pub step_with: Option<StepWith>,
    pub label: Option<Label>,
}
