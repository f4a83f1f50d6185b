import subprocess
import sys

import pytest

from orgmem.text.decoding import decode, decode_output

SIMPLIFIED = (
    "超时|部署失败|数据库连接超时|令牌验证失败|磁盘空间不足|缓存|先备份，再迁移|用户无法登录，因为证书已经过期。|"
    "不要在周五发布|修复 Redis 连接池泄漏|错误：找不到模块|订单金额不对|回滚|"
    "内存溢出导致服务重启|权限被拒绝|配置文件缺少字段"
)
TRADITIONAL = (
    "逾時|部署失敗|資料庫連線逾時|權杖驗證失敗|磁碟空間不足|快取|先備份，再遷移|使用者無法登入，因為憑證已經過期。|"
    "不要在週五發佈|修復 Redis 連線池洩漏|錯誤：找不到模組|訂單金額不對|復原|"
    "記憶體不足導致服務重新啟動|權限遭拒|設定檔缺少欄位|價格 5 € 已經更新"
)
WESTERN = (
    "café|Échec du déploiement|La connexion a été refusée|Größe überschritten|Schlüssel ungültig|¿Por qué falló?|"
    "Configuração inválida|Don’t deploy on Friday|It said “done” – it wasn’t|Costs 40 € a month|Disk at 70 °C|"
    "Fel på servern|La città è già piena|naïve retry|Año nuevo, contraseña nueva|Løsning på næste side|"
    "Ångström|5 µs|«non»"
)
PHRASES = {"gbk": SIMPLIFIED.split("|"), "cp950": TRADITIONAL.split("|"), "cp1252": WESTERN.split("|")}


def forms(phrases):
    """Each phrase bare, in a record, in a table, in two logs and in a page that is otherwise ASCII."""
    for phrase, other in zip(phrases, phrases[1:] + phrases[:1], strict=True):
        yield phrase
        yield f"id: ep-1\ntype: failure\ncontext:\n  description: {phrase}\ntags: [db]\n"
        yield f"Title,Date,Root cause\r\n{phrase},2026-03-25,{other}\r\n"
        yield f"$ make test\nsrc/app.c:12: error: {phrase}\nmake: *** [test] Error 1\n"
        yield f"\x1b[31merror\x1b[0m: {phrase}\n\x1b[1;32mok\x1b[0m\n"
        yield "# Notes\n\n" + "The service restarts when its health check fails twice.\n" * 200 + phrase
    yield "\n".join(phrases * 20)


@pytest.mark.parametrize("encoding", PHRASES)
def test_a_code_page_is_recognised(encoding):
    for text in forms(PHRASES[encoding]):
        decoded = decode(text.encode(encoding))
        assert (decoded.text, bool(decoded.notice)) == (text, True)
        assert decode_output(text.encode(encoding)) == text


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_is_read_without_a_notice(encoding, mark):
    for text in [*forms(PHRASES["cp1252"]), *forms(["Redis 连接池泄漏", "error: 找不到模块"])]:
        if not mark and len(text) < 16:
            continue  # too short for anything to tell its encoding
        decoded = decode((mark + text).encode(encoding))
        assert (decoded.text, decoded.notice) == (text, "")


def test_the_lines_of_a_log_may_differ():
    lines = {"utf-8": "déjà vu", "gbk": "错误：找不到模块", "cp950": "資料庫連線逾時", "cp1252": "Größe überschritten"}
    assert decode_output(b"\n".join(text.encode(name) for name, text in lines.items())) == "\n".join(lines.values())


def test_damaged_utf8_is_not_taken_for_a_code_page():
    with pytest.raises(UnicodeError):
        decode("配置集中管理，通过环境变量区分\n".encode() + "café".encode("cp1252"))


def test_utf8_does_not_load_the_detector():
    code = "import sys, orgmem.text.decoding as d; d.decode(b'\\xc3\\xa9'); d.decode_output(b'a'); print(*sys.modules)"
    assert b"chardet" not in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout


NOTE = "部署失败，因为数据库连接超时。" * 4
PIPED = {
    "add": (["add", "episode", "-"], ["list"]),
    "inbox": (["inbox", "add", "-"], ["inbox", "list"]),
    "working": (["working", "add", "-"], ["working", "list"]),
    "session": (["session", "append", "chat", "-"], ["session", "show", "chat"]),
    "kv": (["kv", "set", "note", "-"], ["kv", "get", "note"]),
}


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
@pytest.mark.parametrize(("write", "read"), PIPED.values(), ids=PIPED)
def test_piped_text_is_kept(project, write, read, encoding):
    said = project.run(*write, input=f"{NOTE}\r\n".encode(encoding)).stderr
    assert ("encoding gb18030" in said) == (encoding == "gbk")
    assert NOTE in str(project.json(*read))


@pytest.mark.parametrize("write", [write for write, _ in PIPED.values()], ids=PIPED)
def test_piped_bytes_that_are_no_text_are_refused(project, write):
    done = project.run(*write, input=b"a \x81\x8d\xff\x90\n", code=None)
    assert done.returncode
    assert "known encoding" in done.stderr


@pytest.mark.parametrize(
    ("name", "form"), [("a.csv", "Title,Date\n{},2026-03-25\n"), ("a.md", "# {}\n\nThe disk was full again.\n")]
)
def test_an_import_names_its_guess_and_takes_a_correction(project, name, form):
    title = "Błąd połączenia z bazą"
    (project.root / name).write_bytes(form.format(title).encode("cp1250"))
    assert f"{name} was read in the encoding" in project.run("import", name, "--dry-run").stderr
    assert "'klingon' is not a known" in project.run("import", name, "--encoding", "klingon", code=2).stderr
    assert "is not text in utf-8" in project.run("import", name, "--encoding", "utf-8", code=1).stderr
    assert "encoding" not in project.run("import", name, "--encoding", "cp1250").stderr
    assert title in str(project.json("list"))
