"""Makes folders and files with NT ACLs in the test domain's share, which smbcacls does 18 a second.

Reads JSON from its input: a list of {path, text?, aces?, owner?, isProtected?}. One with no text is a folder.
`aces` are SDDL. They go before those that the server has handed down or, if protected, in their place.
"""
import json
import re
import sys

from samba import credentials
from samba.dcerpc import security
from samba.samba3 import libsmb_samba_internal as libsmb
from samba.samba3 import param

config_file, password = sys.argv[1:]
settings = param.get_context()
settings.load(config_file)
account = credentials.Credentials()
account.guess(settings)
account.parse_string(f"CORP/Administrator%{password}")
account.set_kerberos_state(credentials.DONT_USE_KERBEROS)
share = libsmb.Conn("127.0.0.1", "docs", settings, account)
domain = security.dom_sid("S-1-5-21-1000-2000-3000")

for item in json.load(sys.stdin):
    path = item["path"].replace("/", "\\")
    if "text" in item:
        share.savefile(path, item["text"].encode())
    elif not item.get("exists"):
        share.mkdir(path)
    if "aces" not in item:
        continue
    parts = security.SECINFO_DACL | (security.SECINFO_OWNER if "owner" in item else 0)
    if item.get("isProtected"):
        dacl = "D:P" + item["aces"]
    else:
        present = share.get_acl(path, security.SECINFO_DACL).as_sddl(domain)
        dacl = "D:AI" + item["aces"] + "".join(re.findall(r"\(.*?\)", present))
    owner = "O:" + item["owner"] if "owner" in item else ""
    share.set_acl(path, security.descriptor.from_sddl(owner + dacl, domain), parts)
