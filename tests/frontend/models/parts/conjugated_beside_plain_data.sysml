// A second type with no direction in it is the same either way round.
port def Service { attribute url : String; }
port def Level { out attribute level : Integer; }
port described : Service;
part def Reader {
    port p : ~Level :> described;
    exhibit state m { entry; then Low; state Low; accept Go if p.level > 3 then High; state High; accept Go then Low; }
    //@fsm:ltl G !High // expect: violated
}
