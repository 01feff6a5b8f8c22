module placement

go 1.19
