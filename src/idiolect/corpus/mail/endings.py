"""Where a sender's own words end: at a signature, a forwarded message, or a program's footer."""

import re
from itertools import takewhile

# Nothing after such a line is the sender's own.
END = re.compile(
    r"""^[ \t]*(?:
        -{2,3}[ \t]*$                                           # signature
      | [-_=]{20,}[ \t]*\n(?:.*\n){0,2}.*(?:sponsored\ by|mailing\ list|listinfo|unsubscri
            |do\ you\ yahoo|msn\.com|hotmail|confidential)      # list footer, advert, disclaimer
      | _{30,}[ \t]*$
      | -+\ ?yahoo!\ groups\ sponsor
      | to\ unsubscribe\b
      | this\ (?:e-?mail|message|communication)\b.{0,80}\s.{0,80}\b(?:confidential|privileged)
      | -*\ ?(?:begin\ )?(?:original|forwarded)\ (?:message|text)\b[ \t]*(?:-|:|$|from\b)
      | -+\ ?forwarded\ by|forwarded-by:
      | (?:from|date):\ .*\n(?:[ \t]*(?:from|sent|date|to|cc|subject|reply-to|sender):.*\n){2}
      | \*?(?:from|von|de|da|van|från|fra|od|от|від|από|lähettäjä|feladó|kimden
            |\u05de\u05d0\u05ea|\u0645\u0646|差出人|发件人|寄件者|보낸\ 사람)\s?[:\uff1a].*\n\n?
            (?:[ \t*]*(?:sent|date|to|cc|subject|gesendet|datum|an|betreff|envoyé|à|objet|enviad[oa]
            (?:\ e[lm])?|fecha|data|para|asunto|assunto|inviato|a|oggetto|verzonden|aan|onderwerp
            |skickat|sendt|till?|ämne|emne|wysłano|do|temat|odesláno|komu|předmět|lähetetty|aihe
            |vastaanottaja|küldve|címzett|tárgy|gönderildi|kime|konu
            |[^\x00-\u02ff][^:\uff1a\n]{0,15})
            \s?[:\uff1a].*(?:\n\n?|$)){2}      # the headers of a quoted message
      | \w{2,12}\s?:\ .{0,80}<\S+@\S+>\n(?:\w[\w\ ]{0,15}\s?:\ .*\n){3}\n  # in any language
      | -{2,}\ ?(?:(?:ursprüngliche|original|weitergeleitete)[\ -]?nachricht|mensa(?:je|gem)\ \w+
            |message\ (?:d.origine|original|transféré|transmis)|messaggio\ (?:originale|inoltrato)
            |(?:oorspronkelijk|doorgestuurd)\ bericht|\w+\ meddel(?:ande|else)|\w+\ wiadomość
            |\w+\ сообщение|原始邮件|原始郵件|转发的?邮件|元のメッセージ|원본\ 메시지)\ ?-{2,}
      | (?:anfang\ der\ weitergeleiteten\ nachricht|début\ du\ message\ (?:réexpédié|transféré)
            |inicio\ del\ mensaje\ reenviado|inizio\ messaggio\ inoltrato)\s?:
      | (?:von\ meinem\ \w+\ gesendet|(?:envoyé\ de\ mon|enviado\ desde\ mi)\ \w+)[ \t]*$
      | -----begin\ pgp\ signature
      | sent\ from\ my\ \w+(?:\ \w+)?[ \t]*$
      | diff\ -\w|index:\ \S+\n=====                            # a patch
    )""",
    re.I | re.M | re.X,
)
# What a list server adds below a message, or puts in place of an attachment.
LIST_NOTICE = re.compile(
    r"""^[ \t]*(?:
        -{8,}\ [^-\n]{3,40}\ -{8,}[ \t]*\n(?:.*\n){1,6}?url\ ?:.*/attachments/  # in any language
      | .{10,80}\.\.\.\n(?:\w+\ ?:.*\n){0,4}url\ ?:.*/attachments/\d
      | -{8,}\ (?:next\ part|section\ suivante|nächster\ teil|pró?xima\ parte)\ -{8,}
      | an?\ [\w -]{4,50}\ was\ scrubbed\.\.\.|\w+\ attachment\ scrubbed\ and\ removed
      | -[ \t]*\nto\ unsubscribe|(?:-{20,}\s+)?yahoo!?\ groups\ links
      | skipped\ content\ of\ type\ \w+/
      | \[+(?:non-text\ portions\ of\ this\ message|alternative\ \w+\ version\ deleted
            |demime\ \S+\ removed|attachments?\ (?:stripped|removed|deleted))
      | -+\ stripmime\ report
      | you\ received\ this\ message\ because\ you\ are\ subscribed
      | (?:-=){5,}-?[ \t]*\n\s?(?:groups\.io\ )?links:
      | [#*~-]{20,}[ \t]*\n\n?to\ (?:unsubscribe|leave\ the\ list|sign\ ?off)
      | this\ e-?mail\ has\ been\ (?:checked|scanned)\ for\ viruses
    )""",
    re.I | re.M | re.X,
)
# A device's footer is a short line that names a product, and begins or ends as one of these does.
PRODUCT = re.compile(
    r"i(?:phon|pad|pod)|android|galaxy|samsung|huawei|xiaomi|xperia|pixel|blackberry|nokia|outlook"
    r"|windows|yahoo|gmail|proton ?mail|aol|gmx|web\.de|mail\.ru|k-9|bluemail|smartphone|tablet"
    r"|t-mobile|verizon|яндекс|华为|手机"
    r"|mobil(?:e\ device|telefon)|dispositivo m[oó][bv]\w+|\b(?:celular|móvil|téléphone)\b",
    re.I,
)
SENT_WITH = re.compile(
    r"""[\W_]*(?:
        sent\ (?:from|via|with|using)|(?:get|download|obtener|obter|baixar|ottieni|scarica
            |télécharge[rz]|obtenir|hämta|skaff|få|hent|last\ ned|hanki|pobierz|получить|скачайте)
            \ (?:o\ )?(?:outlook|bluemail)\ \w+\ (?:ios|android)
      | gesendet\ (?:von|mit|über)|diese\ nachricht\ wurde\ von\ meinem|envoyé\ (?:de|depuis|à|avec)
      | enviad[oa]\ (?:d[eo]|desde|a\ partir|via|pelo|con)|enviat\ des|inviato\ (?:da|con)
      | (?:verzonden|verstuurd)\ (?:van|met|via)|(?:skickat|sendt|sent)\ fr[aåá]|lähetetty
      | wysłan[eo]\ z|od[eo]sl[aá]n[oé]\ z|posla[nt]o\ [sz]|trimis\ de|(?:dikirim|dihantar)\ dari
      | išsiųsta\ iš|saadetud\ minu|nosūtīts\ no|provenance\ :\ courrier
      | (?:uzyskaj\ program|získat|android\ için|ios\ için)\ outlook
      | отправлено|надіслано|изпратено|στάλθηκε|(?:đã|được)\ gửi\ từ|ส่งจาก|发自|從我的|从我的|获取
      | \u05e0\u05e9\u05dc\u05d7|\u0623\u064f?\u0631\u0633\u0644|\u062a\u0645\ \u0627\u0644\u0625
    ).*
  | (?:von\ meinem|mit\ |outlook\ ).*\ (?:gesendet|herunterladen|beziehen|downloaden)\W*
  | .*(?:küldve|gönderildi|から送信|を入手|에서\ 보냄|에서\ 보냈습니다|भेजा\ गया)\W*""",
    re.I | re.X,
)
MOST_FOOTER_WORDS, LONGEST_FOOTER = 12, 250
LINK = re.compile(r"\s?[<(]?https?://\S*")


def _is_device_footer(line: str) -> bool:
    if len(line) > LONGEST_FOOTER or not PRODUCT.search(line):
        return False
    words = LINK.sub("", line).strip()
    is_apology = re.search(r"(?i)excus|brevity|typos|an at&t", words)
    last_clause = re.split(r"[,;:]", words)[-1]
    is_sentence = len(words.split()) > MOST_FOOTER_WORDS or not PRODUCT.search(last_clause)
    is_quoted = words.startswith((">", "|"))
    return bool(SENT_WITH.fullmatch(words) and not is_quoted and (is_apology or not is_sentence))


def before_ending(body: str) -> str:
    for ending in (LIST_NOTICE, END):
        if found := ending.search(body):
            body = body[: found.start()]
    return "\n".join(takewhile(lambda line: not _is_device_footer(line), body.split("\n")))
