//! Character entities, such as `&eacute;` and `&#47;`.

/// The names of HTML 4, which are those that Graphviz knows, and XML's `apos`. Each row has a code
/// point, and the names of the characters from there on.
const NAMES: &[(u32, &str)] = &[
    (0x22, "quot"),
    (0x26, "amp apos"),
    (0x3C, "lt"),
    (0x3E, "gt"),
    (0xA0, "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr"),
    (0xB0, "deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12"),
    (0xBE, "frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute"),
    (0xCA, "Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml"),
    (0xD7, "times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc"),
    (0xE3, "atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml"),
    (0xF0, "eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml"),
    (0xFD, "yacute thorn yuml"),
    (0x152, "OElig oelig"),
    (0x160, "Scaron scaron"),
    (0x178, "Yuml"),
    (0x192, "fnof"),
    (0x2C6, "circ"),
    (0x2DC, "tilde"),
    (0x391, "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron"),
    (0x3A0, "Pi Rho"),
    (0x3A3, "Sigma Tau Upsilon Phi Chi Psi Omega"),
    (0x3B1, "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron"),
    (0x3C0, "pi rho sigmaf sigma tau upsilon phi chi psi omega"),
    (0x3D1, "thetasym upsih"),
    (0x3D6, "piv"),
    (0x2002, "ensp emsp"),
    (0x2009, "thinsp"),
    (0x200C, "zwnj zwj lrm rlm"),
    (0x2013, "ndash mdash"),
    (0x2018, "lsquo rsquo sbquo"),
    (0x201C, "ldquo rdquo bdquo"),
    (0x2020, "dagger Dagger bull"),
    (0x2026, "hellip"),
    (0x2030, "permil"),
    (0x2032, "prime Prime"),
    (0x2039, "lsaquo rsaquo"),
    (0x203E, "oline"),
    (0x2044, "frasl"),
    (0x20AC, "euro"),
    (0x2111, "image"),
    (0x2118, "weierp"),
    (0x211C, "real"),
    (0x2122, "trade"),
    (0x2135, "alefsym"),
    (0x2190, "larr uarr rarr darr harr"),
    (0x21B5, "crarr"),
    (0x21D0, "lArr uArr rArr dArr hArr"),
    (0x2200, "forall"),
    (0x2202, "part exist"),
    (0x2205, "empty"),
    (0x2207, "nabla isin notin"),
    (0x220B, "ni"),
    (0x220F, "prod"),
    (0x2211, "sum minus"),
    (0x2217, "lowast"),
    (0x221A, "radic"),
    (0x221D, "prop infin"),
    (0x2220, "ang"),
    (0x2227, "and or cap cup int"),
    (0x2234, "there4"),
    (0x223C, "sim"),
    (0x2245, "cong"),
    (0x2248, "asymp"),
    (0x2260, "ne equiv"),
    (0x2264, "le ge"),
    (0x2282, "sub sup nsub"),
    (0x2286, "sube supe"),
    (0x2295, "oplus"),
    (0x2297, "otimes"),
    (0x22A5, "perp"),
    (0x22C5, "sdot"),
    (0x2308, "lceil rceil lfloor rfloor"),
    (0x2329, "lang rang"),
    (0x25CA, "loz"),
    (0x2660, "spades"),
    (0x2663, "clubs"),
    (0x2665, "hearts diams"),
];

/// The name of the entity that `text` starts with, whether or not we know it.
pub(super) fn entity_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let length = rest.bytes().take_while(|&b| b == b'#' || b.is_ascii_alphanumeric()).count();
    rest[length..].starts_with(';').then(|| &rest[..length])
}

/// The character and length of the entity that `text` starts with.
pub(super) fn entity(text: &str) -> Option<(char, usize)> {
    let name = entity_name(text)?;
    let code = match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => number.parse().ok()?,
        },
        None => {
            let mut known = NAMES.iter().flat_map(|&(first, names)| names.split(' ').zip(first..));
            known.find(|&(known, _)| known == name)?.1
        }
    };
    Some((char::from_u32(code)?, name.len() + 2))
}
