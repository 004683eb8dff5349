class Tagger: pass
