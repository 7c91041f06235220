// A property is made only where the form of an assignment leaves a doubt.
state def Till {
    attribute credit : Natural := 1; // expect: credit.type violated
    attribute stock : Positive := 2; // expect: stock.type proved
    attribute sales : Natural := 0;
    entry; then Open; state Open;
    accept Sell do action {
        assign credit := credit - 1;
        if stock > 1 { assign stock := stock - 1; }
        assign sales := (sales + 1) % 4;
    } then Open;
}
