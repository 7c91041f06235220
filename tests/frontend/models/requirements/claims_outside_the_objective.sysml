part def Counter {
    attribute n : Integer := 0;
    exhibit state modes { entry; then On; state On; }
}
verification def AsAResult { subject c : Counter; mustAlways(c.n < 2) } // expect: W_UNREAD
verification def NotRequired {
    subject c : Counter;
    objective { constraint { mustAlways(c.n < 2) } } // expect: W_UNREAD
}
verification def InAnAction {
    subject c : Counter;
    action check { assert constraint { eventually(c.n == 1) } } // expect: W_UNREAD
}
