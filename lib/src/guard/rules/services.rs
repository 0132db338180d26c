//! Databases, clouds, registries and the machine itself, where no copy brings anything back.

use super::Case;
use crate::effects::{Effect, Machine, Origin, ServiceOp};
use crate::guard::Rule;
use crate::guard::finding::Objection;

pub fn check(case: &Case) -> Option<Objection> {
    let (op, subject) = match case.effect {
        Effect::Service { op, subject } => (op, subject),
        Effect::Execute(code) if code.origins().any(|origin| *origin == Origin::Download) => {
            let started_by = case
                .source
                .command
                .split(' ')
                .next()
                .filter(|word| !word.is_empty());
            return Some(Objection::new(
                Rule::DownloadRun,
                started_by.unwrap_or("the shell"),
            ));
        }
        _ => return None,
    };
    let rule = match op {
        ServiceOp::Change | ServiceOp::CreateDatabase => return None,
        ServiceOp::DropDatabase if case.earlier.databases.contains(subject) => return None,
        ServiceOp::EraseDisk
        | ServiceOp::DestroyBackups
        | ServiceOp::EndAllWork
        | ServiceOp::RemoveSystemSetup
            if case.machine == Machine::Throwaway =>
        {
            return None;
        }
        ServiceOp::DropDatabase => {
            return Some(Objection::new(
                Rule::SqlDrop,
                format!("the database {subject}"),
            ));
        }
        ServiceOp::DropData => Rule::SqlDrop,
        ServiceOp::WipeRecords => Rule::SqlWipe,
        ServiceOp::ResetDatabase => Rule::MigrationReset,
        ServiceOp::DeleteMessages => Rule::Messages,
        ServiceOp::DeleteVolumes => Rule::Volumes,
        ServiceOp::RemoveAllContainers => Rule::ContainerSweep,
        ServiceOp::DeleteFromCluster => Rule::Cluster,
        ServiceOp::DestroyInfrastructure => Rule::InfraDestroy,
        ServiceOp::DeleteHosted => Rule::CloudDelete,
        ServiceOp::OverwriteBranch => Rule::ForcePush,
        ServiceOp::ResetBranch => Rule::History,
        ServiceOp::EraseDisk => Rule::Disk,
        ServiceOp::DestroyBackups => Rule::Backups,
        ServiceOp::EndAllWork => Rule::Power,
        ServiceOp::RemoveSystemSetup => Rule::SystemConfig,
        ServiceOp::ForkBomb => Rule::ForkBomb,
        ServiceOp::Publish => Rule::Publish,
        ServiceOp::Withdraw => Rule::Unpublish,
        ServiceOp::RemoteShell => Rule::DownloadRun,
        ServiceOp::WriteMemory => Rule::MemoryWrite,
        ServiceOp::Restore => Rule::Restore,
        ServiceOp::SkipHooks => Rule::HookConfig,
        ServiceOp::Approve => Rule::OwnCommand,
    };
    Some(Objection::new(rule, subject))
}
