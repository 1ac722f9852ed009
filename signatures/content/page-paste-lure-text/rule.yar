rule page_paste_lure_text {
    meta:
        title = "Is a page that has its reader paste a command"
        description = "A page's script writes to the clipboard, and its text poses as a check or an error and tells the reader to paste into the Run dialog or a terminal."
        author = "Vivarium"
        severity = "medium"
        attack = "T1204.004"
        tactic = "execution"
        scope = "file"
        falsepositives = "A lesson that shows this trick."
    strings:
        $start = /<(!doctype html|html|head|body|script|svg|meta|div|p)[\s>]/ nocase
        $copies = /clipboard\.write(Text)?\(|execCommand\(\s{0,4}["'`]copy|clipboardData\.setData\(/
        $check = /not a (ro)?bot|(are|re) (a )?human|human verif|captcha|verification (steps|id|code)|pas un robot|kein roboter|no soy un robot|sou um rob/ nocase
        $run = /\bwin(dows)?( key| button)?(<[^>]{1,60}>|[^a-z<]){0,8}\+(<[^>]{1,60}>|\s){0,6}r\b|\brun (box|dialog|window)\b/ nocase
        $terminal = /(open|launch|start|ouvrez|ffnen sie|abr[ae]) (a |the |your |le |das |el |la |o )?(<[^>]{1,60}>)?(terminal|powershell|file explorer)/ nocase
        $paste = /\b(paste|collez|pegue|pega)\b|\beinf..gen\b|ctrl(<[^>]{1,60}>|[ +]){1,8}v\b/ nocase
        $hides = /-w(indowstyle)? (h|hidden|1)\b|mshta(\.exe)? ["']?http|-e(nc|ncodedcommand)? [A-Za-z0-9+\/]{20}/ nocase
        // The reader copies a harmless text, and gets another.
        $swaps = /(addEventListener\(\s{0,4}["'`]|\bon)copy\b.{1,300}clipboardData\.setData\(/s
        // Spaces push the command out of a narrow field, and leave a harmless comment in view.
        $padded = /["'] ["']\.repeat\([0-9]{2,3}\)| {40}# /
    condition:
        filesize < 1MB and $start in (0..512) and $copies and $paste and ($run or $terminal) and ($check or $hides or $swaps or $padded)
}
