blocking-calls: [(example.com/testdata/heavyhandler/sdk.Client).Upload]
handler-constructors: [example.com/testdata/heavyhandler/sdk.Subscribe]
