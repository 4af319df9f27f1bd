"""Files as a script might write them."""

import io
import zipfile

import numpy as np

from envs.run import written


def described(folder, name, content, secrets=()):
    path = folder / "written"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    (file,) = written.describe([(name, path)], secrets)
    return file


def npy(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


def png(picture, **options):
    data = io.BytesIO()
    picture.save(data, "PNG", **options)
    return data.getvalue()


def workbook(number):
    """A sheet with the columns a and b, and this number under b."""
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    header = '<row><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>b</t></is></c></row>'
    parts = {
        "workbook.xml": f'<workbook xmlns:r="{relations}"><sheet name="Sums" r:id="r1"/></workbook>',
        "_rels/workbook.xml.rels": '<links><link Id="r1" Target="worksheets/sheet1.xml"/></links>',
        "sharedStrings.xml": "<sst><si><t>a</t></si></sst>",
        "worksheets/sheet1.xml": f'<worksheet>{header}<row><c r="B2"><v>{number}</v></c></row></worksheet>',
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(f"xl/{name}", text)
    return data.getvalue()


WRITES_A_TABLE = """import time, uuid, widget
with open('table.csv', 'w') as table:
    table.write('id,turns\\n')
    for turns in (7, widget.spin(), 9):
        table.write('x%s,%d\\n' % (uuid.uuid4().hex, turns))
open('run.log', 'w').write('%s done in %s' % (time.ctime(), time.process_time()))
"""
WRITES_A_PICTURE = """import widget
pixels = bytearray(b'\\xc0' * 64)
pixels[26 + widget.spin()] = 0
open('dots.pgm', 'wb').write(b'P5 8 8 255\\n' + pixels)
"""
