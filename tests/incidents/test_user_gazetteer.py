"""The file of the setting `gazetteer`."""

import openpyxl
import pytest

from rolecall.errors import RolecallError
from rolecall.incidents.places.gazetteer import Place
from rolecall.incidents.places.user_gazetteer import build_user_entries, read_user_places
from rolecall.utils.hashing import hash_file

HEADER = "name,latitude,longitude,country\n"
VILLAGE = Place("Qorvatú", None, "KE", -1.5, 36.25, None, "town")


def read_entries(file, content=None):
    if content is not None:
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(build_user_entries(read_user_places(file, hash_file(file))))


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}Qorvatú,-1.5,36.25,KE\n",
        "Our villages\r\n\r\nVillage;Lat;Long;Country\r\nQorvatú;-1,5;36,25;Kenya\r\n;;;\r\n".encode(
            "cp1252"
        ),
        "Country code\tName\tLNG\tLAT\tNotes\nke\t Qorvatú \t36.25° E\t1.5° S\t\n".encode("utf-16"),
    ],
)
def test_spellings_of_one_table_give_the_same_place(tmp_path, content):
    assert read_entries(tmp_path / "villages.csv", content) == [("Qorvatú", VILLAGE)]


def test_workbook_may_have_a_sheet_of_notes(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Surveyed in May"])
    sheet = workbook.create_sheet()
    sheet.append(["name", "lat", "lon", "country"])
    sheet.append(["Qorvatú", -1.5, 36.25, "KE"])
    workbook.save(tmp_path / "villages.xlsx")
    assert read_entries(tmp_path / "villages.xlsx") == [("Qorvatú", VILLAGE)]


def test_optional_columns(tmp_path):
    content = "name,lat,lon,country,province,aliases,geonames_id\nQor,11,13,NG,Borno,Kor | Qoor,7\n"
    place = Place("Qor", "Borno State", "NG", 11, 13, 7, "town")
    assert read_entries(tmp_path / "villages.csv", content) == [
        ("Qor", place),
        ("Kor", place),
        ("Qoor", place),
    ]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("", "It is empty"),
        (HEADER, "has no rows"),
        ("name,country\nQor,KE\n", "name, latitude, longitude, country"),
        ("name,lat,lon\nQor,1,2\n", "no column `country`"),
        (f"{HEADER}Qor,1,2,KE\n,1,2,KE\n", r"villages.csv:3: `name` is empty"),
        (f"{HEADER}Qor,91,2,KE\n", r"villages.csv:2: `latitude` is '91'"),
        (f"{HEADER}Qor,nan,2,KE\n", "`latitude` is 'nan'"),
        (f"{HEADER}Qor,1 E,2 N,KE\n", "`latitude` is '1 E'"),
        (f"{HEADER}Qor,1,5,2,5,KE\n", "more cells than the header"),
        (f"{HEADER}Qor,1,2,Atlantis\n", "villages.csv:2: `country` is 'Atlantis'"),
        (f"{HEADER}Qor,1,2,Congo\n", "Write CD or CG"),
    ],
)
def test_invalid_file_is_rejected(tmp_path, content, expected_message):
    with pytest.raises(RolecallError, match=expected_message):
        read_entries(tmp_path / "villages.csv", content)
