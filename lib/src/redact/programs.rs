//! Where programs take a secret among their arguments. Options that are named like one, such as
//! `--password`, need no row.

/// Each field is a list with spaces between its items.
#[derive(Debug, Clone, Copy)]
pub struct Program {
    /// One of these words must be among the arguments, if there are any.
    pub only_with: &'static str,
    /// The value of one of these options is the secret, attached or as the next word.
    pub options: &'static str,
    /// The same, but the secret is what follows the `:` or `%` of `user:password`.
    pub login_options: &'static str,
    pub operand: Operand,
}

/// Which argument that is no option holds the secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    None,
    Last,
    /// Any that looks like a password.
    Opaque,
    /// The one after `user/`, as Oracle's tools take it.
    AfterSlash,
    /// All, if they are piped into something that reads a secret.
    Piped,
}

const PLAIN: Program = Program {
    only_with: "",
    options: "",
    login_options: "",
    operand: Operand::None,
};

const fn options(options: &'static str) -> Program {
    Program { options, ..PLAIN }
}

const fn logins(login_options: &'static str) -> Program {
    Program {
        login_options,
        ..PLAIN
    }
}

const fn operand(operand: Operand) -> Program {
    Program { operand, ..PLAIN }
}

impl Program {
    const fn only_with(self, only_with: &'static str) -> Self {
        Self { only_with, ..self }
    }

    const fn and(self, operand: Operand) -> Self {
        Self { operand, ..self }
    }
}

/// Also some subcommands and methods that many programs share, such as `login`.
pub fn named(name: &str) -> Option<Program> {
    use Operand::{AfterSlash, Last, Opaque, Piped};
    Some(match name.strip_suffix(".exe").unwrap_or(name) {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlcheck" | "mysqlshow" | "mysqlpump"
        | "mysqlbinlog" | "mysqlsh" | "mysqlslap" | "mariadb" | "mariadb-dump" | "mariadb-admin" | "mycli"
        | "obclient" | "taos" | "7z" | "7za" | "7zz" | "rar" | "unrar" => options("-p+ -hp+"),
        "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport" | "mongoimport" | "mongostat"
        | "mongotop" | "sshpass" | "cqlsh" | "cypher-shell" | "beeline" | "rabbitmqadmin" | "mydumper"
        | "myloader" | "useradd" | "usermod" | "couchbase-cli" | "hdbsql" | "nebula-console" | "govc"
        | "evil-winrm" | "rdesktop" | "psexec" | "PsExec" | "twine" | "iscsiadm" | "ncftp" | "ncftpput"
        | "ncftpget" | "influx" => options("-p"),
        "login" => options("-p").and(Opaque),
        "sqlcmd" | "bcp" | "osql" | "isql" | "tsql" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub"
        | "ipmitool" | "mqttx" => options("-P"),
        "redis-cli" | "valkey-cli" | "keydb-cli" | "redis-benchmark" => options("-a auth"),
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" | "vsql" => options("-w"),
        "ldappasswd" | "slappasswd" => options("-w -s -a"),
        "gsql" | "ksql" => options("-W"),
        "snmpwalk" | "snmpget" | "snmpset" | "snmpbulkwalk" => options("-c -A -X"),
        "openssl" => options("-k -K -hmac -passin -passout -pass"),
        "ssh-keygen" => options("-N -P"),
        "plink" | "pscp" | "psftp" | "putty" => options("-pw"),
        "security" => options("-w -p -P -k").only_with("add-generic-password add-internet-password unlock-keychain create-keychain import set-key-partition-list"),
        "signtool" | "certutil" | "xfreerdp" | "schtasks" => options("/p -p /rp /p:+"),
        "secret" | "secrets" => options("-b --body --value --data --from-literal").only_with("set create put add generic"),
        "sudo" => operand(Opaque).only_with("-S"),
        "bundle" | "poetry" | "composer" => operand(Opaque).only_with("config"),
        "put-parameter" => options("--value"),
        "az" => options("-p -k").only_with("sql postgres mysql vm sp"),
        "nuget" => options("-k").only_with("push"),
        "ossutil" | "ossutil64" | "coscmd" | "obsutil" => options("-k -s").only_with("config"),
        "curl" | "wget" | "lftp" | "etcdctl" => logins("-u -U --user --proxy-user -E --cert"),
        "http" | "https" | "xh" | "ab" | "hey" => logins("-a -A"),
        "smbclient" | "rpcclient" | "smbget" | "winexe" => logins("-U --user"),
        "skopeo" => logins("--creds --src-creds --dest-creds"),
        "sqlplus" | "expdp" | "impdp" | "rman" | "sqlldr" | "disql" => operand(AfterSlash),
        "htpasswd" => operand(Last).only_with("-b -nb -bn -bc -cb -Bb -bB -nbB -Bbn -bnB -Bbc -bBc -cbB -bcB"),
        "rabbitmqctl" => operand(Last).only_with("add_user change_password authenticate_user"),
        "mc" => operand(Last).only_with("alias host user"),
        "wpa_passphrase" | "set-initial-password" | "reset-admin-password" | "add-authtoken" | "-setairportnetwork"
        | "storepasswd" => operand(Last),
        "net" => operand(Opaque).only_with("use user"),
        "ConvertTo-SecureString" | "AUTH" | "unseal" | "obscure" | "mkpasswd" | "dscl" | "send" | "kinit" | "chpasswd" | "passwd" | "smbpasswd" | "cryptsetup" | "cmdkey" | "ftp" | "encrypt_string" => operand(Opaque),
        "echo" | "printf" => operand(Piped),
        _ => return None,
    })
}
