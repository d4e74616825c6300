package none

func inOtherFile(any) { purge() }

var both = []funcs{{AddFunc: inTwoFiles}, {AddFunc: inOtherFile}}
