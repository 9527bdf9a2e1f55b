-- The type of a C binding map whose entries have only the two fields that they must.
include "map.mc"
include "string.mc"

type ExtInfo = {ident : String, header : String}
type ExtMap = Map String ExtInfo
