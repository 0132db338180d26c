//! Project generators, which empty their folder when they are told to overwrite it.

use crate::effects::Gap;
use crate::programs::holes::unknown;
use crate::programs::{Call, System};

pub fn scaffold(system: &mut dyn System, call: &Call) -> Option<String> {
    let args = call.parse("t template import-alias");
    let (folder, empties) = match call.program {
        "degit" | "tiged" | "giget" => (
            args.operand(1),
            args.has("force-clean") || (call.program == "tiged" && args.has("f force")),
        ),
        "nuxi" => (
            args.operand(1),
            args.operand(0) == "init" && args.has("f force"),
        ),
        "create-vue" | "create-vite" | "create-vite-extra" => {
            (args.operand(0), args.has("overwrite force"))
        }
        _ => (
            args.operand(0),
            args.has("overwrite") && args.value("overwrite") != Some("ignore"),
        ),
    };
    if empties && !call.is_help_or_dry_run() {
        // They keep `.git`, so this is less than deleting the folder.
        let folder = if folder.is_empty() { "." } else { folder };
        system.delete(&format!("{folder}/[!.]*"), true);
        system.delete(&format!("{folder}/.env*"), true);
    }
    system.gap(Gap::UnknownProgram(call.program.into()));
    Some(unknown())
}
