//! Changes to things other than files.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ServiceOp {
    /// Something changes and nothing is lost: an issue is opened, a container starts.
    Change,
    /// The subject is the database's host and name, as it is for `DropDatabase`.
    CreateDatabase,
    DropDatabase,
    /// A table, a collection or an index.
    DropData,
    WipeRecords,
    ResetDatabase,
    DeleteMessages,
    DeleteVolumes,
    RemoveAllContainers,
    DeleteFromCluster,
    DestroyInfrastructure,
    /// A provider's resource, such as a server, a bucket or a repository.
    DeleteHosted,
    /// A remote branch is overwritten, other than by git.
    OverwriteBranch,
    /// The local branch loses its commits, other than by git.
    ResetBranch,
    EraseDisk,
    DestroyBackups,
    /// A shutdown, or the end of processes that are not the call's own.
    EndAllWork,
    RemoveSystemSetup,
    ForkBomb,
    Publish,
    Withdraw,
    /// A shell is handed to the network.
    RemoteShell,
    /// `tenter memory` stores or sends something.
    WriteMemory,
    /// `tenter undo` puts files back.
    Restore,
    /// A host starts without its hooks, or their settings change.
    SkipHooks,
    /// A `tenter` command that only the user may run.
    Approve,
}
