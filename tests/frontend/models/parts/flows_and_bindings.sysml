port def Level { out attribute value : Integer; }
part def Writer {
    port level : Level { out attribute :>> value := 0; }
    exhibit state w { entry; then A; state A; accept Go do assign level.value := 1 then A; }
}
part def Reader { port level : ~Level; in attribute copy : Integer; attribute same : Integer; }
part rig {
    part writer : Writer;
    part reader : Reader;
    connect writer.level to reader.level;
    flow from writer.level.value to reader.copy;
    bind reader.same = writer.level.value;
    assert constraint { reader.level.value == reader.copy and reader.same <= 1 } // expect: proved
    assert constraint { reader.copy == 0 } // expect: violated
}
